/// Rows of numbers under named columns: what a buffer holds, without its layout.
package struct Table: Equatable, Sendable {
    package let columns: [String]
    /// Row after row.
    package let values: [Double]

    package init(columns: [String], values: [Double]) { (self.columns, self.values) = (columns, values) }

    package var count: Int { values.count / max(1, columns.count) }

    package subscript(column: String) -> [Double]? {
        columns.firstIndex(of: column).map { first in (0..<count).map { values[$0 * columns.count + first] } }
    }

    /// With a header row. Each float32 is written with the fewest digits that read back as the same one.
    package var csv: String {
        var text = columns.joined(separator: ",") + "\n"
        for (index, value) in values.enumerated() {
            let isWhole = value == value.rounded() && abs(value) < 1e15
            text +=
                isWhole
                ? String(Int(value)) : Double(Float(value)) == value ? Float(value).description : value.description
            text += (index + 1) % columns.count == 0 ? "\n" : ","
        }
        return text
    }
}
