/// An address pattern of OSC 1.0, with the `//` of 1.1. Addresses have no slash in front.
///
/// liblo's matcher backtracks, so that one message could hold the window up for minutes. This one keeps the set of
/// places in the address that the pattern so far can reach.
package struct AddressPattern {
    private enum Part {
        /// `*`, which stays within one part of an address.
        case anyText
        /// The second slash of `//`, which passes over any number of whole parts.
        case anyParts
        /// `?`, `[a-z]` or `[!a-z]`.
        case character([ClosedRange<UInt8>], isNegated: Bool)
        /// `{a,b}`, or a plain character.
        case oneOf([ArraySlice<UInt8>])
    }

    private static let slash = UInt8(ascii: "/")

    private var parts: [Part] = []

    /// Nil for a plain address.
    package init?(_ text: String) {
        guard text.hasPrefix("/") || text.contains("//") || text.contains(where: "*?[{".contains) else { return nil }
        var rest = ArraySlice(text.utf8)
        var previous: UInt8 = Self.slash
        func take(upTo end: Unicode.Scalar) -> ArraySlice<UInt8> {
            let inside: ArraySlice<UInt8> = rest.prefix { $0 != UInt8(ascii: end) }
            rest = rest.dropFirst(inside.count + 1)
            return inside
        }
        while let byte = rest.popFirst() {
            switch Unicode.Scalar(byte) {
            case "*": parts.append(.anyText)
            case "/" where previous == Self.slash: parts.append(.anyParts)
            case "?": parts.append(.character([], isNegated: true))
            case "[": parts.append(Self.character(in: take(upTo: "]")))
            case "{":
                parts.append(
                    .oneOf(take(upTo: "}").split(separator: UInt8(ascii: ","), omittingEmptySubsequences: false)))
            default: parts.append(.oneOf([[byte]]))
            }
            previous = byte
        }
    }

    private static func character(in list: ArraySlice<UInt8>) -> Part {
        let isNegated: Bool = list.first == UInt8(ascii: "!")
        var rest: ArraySlice<UInt8> = list.dropFirst(isNegated ? 1 : 0)
        var ranges: [ClosedRange<UInt8>] = []
        while let first = rest.popFirst() {
            var last: UInt8 = first
            if rest.count >= 2, rest.first == UInt8(ascii: "-") {
                rest.removeFirst()
                last = rest.removeFirst()
            }
            ranges.append(min(first, last)...max(first, last))
        }
        return .character(ranges, isNegated: isNegated)
    }

    package func matches(_ address: String) -> Bool {
        let bytes = Array(address.utf8)
        var places: Set<Int> = [0]
        for part in parts where !places.isEmpty {
            places = Set(places.flatMap { Self.ends(of: part, from: $0, in: bytes) })
        }
        return places.contains(bytes.count)
    }

    private static func ends(of part: Part, from start: Int, in bytes: [UInt8]) -> [Int] {
        let rest: ArraySlice<UInt8> = bytes[start...]
        switch part {
        case .anyText: return Array(start...(rest.firstIndex(of: slash) ?? bytes.count))
        case .anyParts: return [start] + rest.indices.filter { rest[$0] == slash }.map { $0 + 1 }
        case .character(let ranges, let isNegated):
            guard let byte = rest.first, byte != slash else { return [] }
            return ranges.contains { $0.contains(byte) } != isNegated ? [start + 1] : []
        case .oneOf(let texts): return texts.filter { rest.starts(with: $0) }.map { start + $0.count }
        }
    }
}
