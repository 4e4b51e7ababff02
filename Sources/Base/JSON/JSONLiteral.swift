/// A string as a JSON file spells it, so that its value can be edited and the rest of its escapes left as they are.
package struct JSONLiteral {
    /// For each byte of the value, and for its end, where in the file that is.
    private var offsets: [Int] = []

    /// `range` is what lies between the quotes.
    package init(_ range: Range<Int>, in file: [UInt8]) {
        func unit(at index: Int) -> UInt16? {
            guard index + 6 <= range.upperBound, file[index] == 92, file[index + 1] == 117 else { return nil }
            return UInt16(String(decoding: file[index + 2..<index + 6], as: UTF8.self), radix: 16)
        }
        var index = range.lowerBound
        while index < range.upperBound {
            var spelt = file[index] == 92 || file[index...].starts(with: [13, 10]) ? 2 : 1
            var bytes = 1
            if let first = unit(at: index) {
                let second = unit(at: index + 6).flatMap {
                    UTF16.isLeadSurrogate(first) && UTF16.isTrailSurrogate($0) ? $0 : nil
                }
                let units = [first, second].compactMap(\.self)
                spelt = 6 * units.count
                bytes = String(decoding: units, as: UTF16.self).utf8.count
            }
            offsets += repeatElement(index, count: bytes)
            index += spelt
        }
        offsets.append(range.upperBound)
    }

    /// An edit of the value as an edit of the file.
    package func edit(_ range: Range<Int>, to text: String) -> (Range<Int>, String) {
        let quoted = Array(text.json.text().utf8)
        return (
            offsets[range.lowerBound]..<offsets[range.upperBound],
            String(decoding: quoted.dropFirst().dropLast(), as: UTF8.self)
        )
    }
}
