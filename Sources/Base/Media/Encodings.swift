import CNettle

/// RFC 4648, section 4.
package func base64(_ bytes: [UInt8]) -> String {
    let length = (bytes.count + 2) / 3 * 4
    return String(unsafeUninitializedCapacity: length) { text in
        text.withMemoryRebound(to: CChar.self) { nettle_base64_encode_raw($0.baseAddress, bytes.count, bytes) }
        return length
    }
}

/// Empty if it is not base64.
package func bytes(ofBase64 text: String) -> [UInt8] {
    var context = base64_decode_ctx()
    nettle_base64_decode_init(&context)
    return [UInt8](unsafeUninitializedCapacity: text.utf8.count) { buffer, count in
        count = text.utf8.count
        if nettle_base64_decode_update(&context, &count, buffer.baseAddress, text.utf8.count, text) == 0 { count = 0 }
    }
}

/// A Content-Security-Policy names the inline code that it allows by this digest.
package func sha256(_ message: [UInt8]) -> [UInt8] {
    var context = sha256_ctx()
    var digest = [UInt8](repeating: 0, count: Int(SHA256_DIGEST_SIZE))
    nettle_sha256_init(&context)
    nettle_sha256_update(&context, message.count, message)
    nettle_sha256_digest(&context, digest.count, &digest)
    return digest
}
