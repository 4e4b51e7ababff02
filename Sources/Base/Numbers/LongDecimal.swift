// Plain arithmetic that the model and the references both need. This target imports nothing of the project's.

import Glibc

/// A decimal number that keeps every digit.
package struct LongDecimal: Equatable, Sendable, CustomStringConvertible {
    package static let mostDigits = 20000

    private var isNegative: Bool
    /// Least significant first, with no zero at either end.
    private var digits: [Int]
    /// The power of ten of the first digit.
    private var exponent: Int

    private init(isNegative: Bool, digits: [Int], exponent: Int) {
        let first = digits.firstIndex { $0 != 0 }
        self.digits = first.map { Array(digits[$0...digits.lastIndex { $0 != 0 }!]) } ?? []
        self.exponent = first.map { exponent + $0 } ?? 0
        self.isNegative = isNegative && first != nil
    }

    /// Spaces and line breaks among the digits are ignored: long numbers are pasted with them.
    package init?(_ text: String) {
        var rest = Substring(String(text.lowercased().filter { !$0.isWhitespace }.map { $0 == "\u{2212}" ? "-" : $0 }))
        let isNegative = rest.first == "-"
        if isNegative || rest.first == "+" { rest = rest.dropFirst() }
        let halves = rest.split(separator: "e", omittingEmptySubsequences: false)
        let parts = halves[0].split(separator: ".", omittingEmptySubsequences: false)
        let digits = parts.joined().map { Int($0.asciiValue ?? 0) - 48 }
        guard halves.count <= 2, parts.count <= 2, (1...Self.mostDigits).contains(digits.count),
            digits.allSatisfy((0...9).contains), let power = halves.count == 2 ? Int(halves[1]) : 0,
            power.magnitude <= Self.mostDigits
        else { return nil }
        self.init(
            isNegative: isNegative, digits: digits.reversed(), exponent: power - (parts.count == 2 ? parts[1].count : 0)
        )
    }

    /// `value`·10^`power`. A value that is not finite counts as zero.
    package init(_ value: Double, timesTenTo power: Int = 0) {
        let plain = LongDecimal(value.description) ?? LongDecimal(isNegative: false, digits: [], exponent: 0)
        self.init(isNegative: plain.isNegative, digits: plain.digits, exponent: plain.exponent + power)
    }

    /// `factor`·10^`logarithm`, to twelve digits.
    package init(_ factor: Double = 1, timesExp10 logarithm: Double) {
        let whole = min(max(logarithm.rounded(.down), -Double(Self.mostDigits)), Double(Self.mostDigits))
        self.init(factor * pow(10, min(logarithm - whole, 1)), timesTenTo: Int(whole))
        self = rounded(toPlace: exponent + digits.count - 12)
    }

    /// As a parameter's value: the nearest finite double, which shaders and expressions see, then sign, exponent and digits.
    package var packed: [Double] {
        let nearest = min(max(strtod(description, nil), -.greatestFiniteMagnitude), .greatestFiniteMagnitude)
        return [nearest, isNegative ? -1 : 1, Double(exponent)] + digits.map(Double.init)
    }

    package init?(packed: [Double]) {
        let digits = packed.dropFirst(3).compactMap { Int(exactly: $0) }.filter((0...9).contains)
        guard packed.count == digits.count + 3, let exponent = Int32(exactly: packed[2]) else { return nil }
        self.init(isNegative: packed[1] < 0, digits: digits, exponent: Int(exponent))
    }

    /// Of the magnitude.
    package var log10: Double {
        Glibc.log10(digits.suffix(17).reduce(0.0) { $0 / 10 + Double($1) }) + Double(exponent + digits.count - 1)
    }

    /// To twelve digits.
    package func scaled(by factor: Double) -> LongDecimal {
        digits.isEmpty ? self : LongDecimal(isNegative ? -factor : factor, timesExp10: log10)
    }

    package func rounded(toPlace place: Int) -> LongDecimal {
        guard place > exponent else { return self }
        let sum = self + LongDecimal(isNegative: isNegative, digits: [5], exponent: place - 1)
        let cut = max(0, place - sum.exponent)
        return LongDecimal(
            isNegative: isNegative, digits: Array(sum.digits.dropFirst(cut)), exponent: sum.exponent + cut)
    }

    package static func - (a: Self, b: Self) -> Self {
        a + LongDecimal(isNegative: !b.isNegative, digits: b.digits, exponent: b.exponent)
    }

    package static func + (a: Self, b: Self) -> Self {
        let lowest = min(a.exponent, b.exponent)
        var columns = [Int](
            repeating: 0, count: max(a.exponent + a.digits.count, b.exponent + b.digits.count) - lowest + 1)
        for term in [a, b] {
            for (place, digit) in term.digits.enumerated() {
                columns[term.exponent - lowest + place] += term.isNegative ? -digit : digit
            }
        }
        let sign = columns.last { $0 != 0 }?.signum() ?? 1
        var carry = 0
        let digits = columns.map { column in
            let sum = sign * column + carry
            carry = sum < 0 ? -1 : sum / 10
            return sum - 10 * carry
        }
        return LongDecimal(isNegative: sign < 0, digits: digits, exponent: lowest)
    }

    package var description: String {
        let text = digits.isEmpty ? "0" : digits.reversed().map(String.init).joined()
        let (sign, before) = (isNegative ? "-" : "", exponent + text.count)
        if before > 9 || before < -6 {
            return sign + text.prefix(1) + (text.count > 1 ? "." + text.dropFirst() : "") + "e\(before - 1)"
        }
        if exponent >= 0 { return sign + text + String(repeating: "0", count: exponent) }
        let padded = String(repeating: "0", count: max(0, 1 - before)) + text
        return sign + padded.dropLast(-exponent) + "." + padded.suffix(-exponent)
    }
}
