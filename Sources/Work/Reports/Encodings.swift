/// RFC 4648, section 4.
func base64(_ bytes: [UInt8]) -> String {
    let digits = Array("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/".utf8)
    var text = [UInt8](repeating: UInt8(ascii: "="), count: (bytes.count + 2) / 3 * 4)
    for start in stride(from: 0, to: bytes.count, by: 3) {
        let count = min(3, bytes.count - start)
        var group = 0
        for index in 0..<count { group |= Int(bytes[start + index]) << (16 - 8 * index) }
        for index in 0...count { text[start / 3 * 4 + index] = digits[(group >> (18 - 6 * index)) & 63] }
    }
    return String(decoding: text, as: UTF8.self)
}

/// FIPS 180-4, section 6.2. A Content-Security-Policy names the inline code that it allows by this digest.
func sha256(_ message: [UInt8]) -> [UInt8] {
    func rotated(_ word: UInt32, _ bits: UInt32) -> UInt32 { word >> bits | word << (32 - bits) }
    func fraction(_ root: Double) -> UInt32 { UInt32((root - root.rounded(.down)) * 0x1p32) }
    func cubeRoot(_ x: Double) -> Double { (0..<40).reduce(x) { root, _ in (2 * root + x / (root * root)) / 3 } }

    let primes = (2...311).filter { number in !(2..<number).contains { number.isMultiple(of: $0) } }.map(Double.init)
    let constants = primes.map { fraction(cubeRoot($0)) }
    var hash = primes.prefix(8).map { fraction($0.squareRoot()) }

    var padded = message + [0x80]
    while padded.count % 64 != 56 { padded.append(0) }
    padded += withUnsafeBytes(of: UInt64(8 * message.count).bigEndian, Array.init)

    for block in stride(from: 0, to: padded.count, by: 64) {
        var w = stride(from: block, to: block + 64, by: 4).map { start in
            padded[start..<start + 4].reduce(UInt32(0)) { $0 << 8 | UInt32($1) }
        }
        for t in 16..<64 {
            let s0: UInt32 = rotated(w[t - 15], 7) ^ rotated(w[t - 15], 18) ^ (w[t - 15] >> 3)
            let s1: UInt32 = rotated(w[t - 2], 17) ^ rotated(w[t - 2], 19) ^ (w[t - 2] >> 10)
            w.append(w[t - 16] &+ s0 &+ w[t - 7] &+ s1)
        }
        var v = hash
        for t in 0..<64 {
            let (a, b, c, e, f, g) = (v[0], v[1], v[2], v[4], v[5], v[6])
            let s0: UInt32 = rotated(a, 2) ^ rotated(a, 13) ^ rotated(a, 22)
            let s1: UInt32 = rotated(e, 6) ^ rotated(e, 11) ^ rotated(e, 25)
            let choice: UInt32 = (e & f) ^ (~e & g)
            let majority: UInt32 = (a & b) ^ (a & c) ^ (b & c)
            let sum: UInt32 = v[7] &+ s1 &+ choice &+ constants[t] &+ w[t]
            v = [sum &+ s0 &+ majority, a, b, c, v[3] &+ sum, e, f, g]
        }
        hash = zip(hash, v).map { $0 &+ $1 }
    }
    return hash.flatMap { withUnsafeBytes(of: $0.bigEndian, Array.init) }
}
