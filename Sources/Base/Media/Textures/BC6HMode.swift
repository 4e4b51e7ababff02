/// How one of BC6H's fourteen modes stores its endpoints.
final class BC6HMode: Sendable {
    /// Some neighbouring bits of one channel of one endpoint.
    struct Field {
        var channel: Int
        var endpoint: Int
        var lowestBit: Int
        var count: Int
    }

    let subsets: Int
    let endpointBits: Int
    /// For each channel, if the later endpoints are differences from the first.
    let deltaBits: SIMD3<Int>?
    /// In the order of the block.
    let fields: [Field]

    /// Nil for a reserved number.
    static let byNumber: [BC6HMode?] = (0..<32).map { layouts[$0].map(BC6HMode.init) }

    /// In `layout`, "g2:0-3" is bits 0 to 3 of the third endpoint's green. The widths follow from it.
    private init(layout: String) {
        let fields: [Field] = layout.split(whereSeparator: \.isWhitespace).map { word in
            let numbers: [Int] = word.split { !$0.isNumber }.compactMap { Int($0) }
            let channel: Int = word.hasPrefix("r") ? 0 : word.hasPrefix("g") ? 1 : 2
            let highestBit: Int = numbers[numbers.count - 1]
            return Field(
                channel: channel, endpoint: numbers[0], lowestBit: numbers[1], count: highestBit - numbers[1] + 1)
        }
        var widths = [SIMD3<Int>](repeating: .zero, count: 4)
        for field in fields { widths[field.endpoint][field.channel] += field.count }
        self.fields = fields
        subsets = widths[2] == .zero ? 1 : 2
        endpointBits = widths[0].x
        deltaBits = widths[1] == widths[0] ? nil : widths[1]
    }

    private static let layouts: [Int: String] = [
        0b00: """
        g2:4 b2:4 b3:4 r0:0-9 g0:0-9 b0:0-9 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-4
        b3:2 r3:0-4 b3:3
        """,
        0b01: """
        g2:5 g3:4 g3:5 r0:0-6 b3:0 b3:1 b2:4 g0:0-6 b2:5 b3:2 g2:4 b0:0-6 b3:3 b3:5 b3:4 r1:0-5 g2:0-3
        g1:0-5 g3:0-3 b1:0-5 b2:0-3 r2:0-5 r3:0-5
        """,
        0b00010: """
        r0:0-9 g0:0-9 b0:0-9 r1:0-4 r0:10 g2:0-3 g1:0-3 g0:10 b3:0 g3:0-3 b1:0-3 b0:10 b3:1 b2:0-3 r2:0-4
        b3:2 r3:0-4 b3:3
        """,
        0b00110: """
        r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:10 g3:4 g2:0-3 g1:0-4 g0:10 g3:0-3 b1:0-3 b0:10 b3:1 b2:0-3 r2:0-3
        b3:0 b3:2 r3:0-3 g2:4 b3:3
        """,
        0b01010: """
        r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:10 b2:4 g2:0-3 g1:0-3 g0:10 b3:0 g3:0-3 b1:0-4 b0:10 b2:0-3 r2:0-3
        b3:1 b3:2 r3:0-3 b3:4 b3:3
        """,
        0b01110: """
        r0:0-8 b2:4 g0:0-8 g2:4 b0:0-8 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1 b2:0-3 r2:0-4
        b3:2 r3:0-4 b3:3
        """,
        0b10010: """
        r0:0-7 g3:4 b2:4 g0:0-7 b3:2 g2:4 b0:0-7 b3:3 b3:4 r1:0-5 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-4 b3:1
        b2:0-3 r2:0-5 r3:0-5
        """,
        0b10110: """
        r0:0-7 b3:0 b2:4 g0:0-7 g2:5 g2:4 b0:0-7 g3:5 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-5 g3:0-3 b1:0-4 b3:1
        b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3
        """,
        0b11010: """
        r0:0-7 b3:1 b2:4 g0:0-7 b2:5 g2:4 b0:0-7 b3:5 b3:4 r1:0-4 g3:4 g2:0-3 g1:0-4 b3:0 g3:0-3 b1:0-5
        b2:0-3 r2:0-4 b3:2 r3:0-4 b3:3
        """,
        0b11110: """
        r0:0-5 g3:4 b3:0 b3:1 b2:4 g0:0-5 g2:5 b2:5 b3:2 g2:4 b0:0-5 g3:5 b3:3 b3:5 b3:4 r1:0-5 g2:0-3
        g1:0-5 g3:0-3 b1:0-5 b2:0-3 r2:0-5 r3:0-5
        """,
        0b00011: "r0:0-9 g0:0-9 b0:0-9 r1:0-9 g1:0-9 b1:0-9",
        0b00111: "r0:0-9 g0:0-9 b0:0-9 r1:0-8 r0:10 g1:0-8 g0:10 b1:0-8 b0:10",
        0b01011: "r0:0-9 g0:0-9 b0:0-9 r1:0-7 r0:11 r0:10 g1:0-7 g0:11 g0:10 b1:0-7 b0:11 b0:10",
        0b01111: """
        r0:0-9 g0:0-9 b0:0-9 r1:0-3 r0:15 r0:14 r0:13 r0:12 r0:11 r0:10 g1:0-3 g0:15 g0:14 g0:13 g0:12 g0:11
        g0:10 b1:0-3 b0:15 b0:14 b0:13 b0:12 b0:11 b0:10
        """,
    ]
}
