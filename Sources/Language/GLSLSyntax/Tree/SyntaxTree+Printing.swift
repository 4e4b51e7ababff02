extension SyntaxTree {
    /// One of the files that the tree came from, as it was saved.
    ///
    /// It is put together from the nodes' tokens, what the preprocessor used up, and the space and comments between
    /// tokens. Nothing fills a gap, so a token that the parser lost would be missing.
    package func savedBytes(of file: SourceFile) -> [UInt8] {
        var pieces = consumed.filter { $0.file === file }.map(\.range)
        for (token, owner) in zip(tokens.indices, owners()) where self[owner].tokenRange.contains(token) {
            if tokens[token].expansion == nil, tokens[token].span.file === file {
                pieces.append(tokens[token].span.range)
            }
        }
        let ends = [0] + file.lexemes.map(\.range.upperBound)
        pieces += zip(ends, file.lexemes.map(\.range.lowerBound) + [file.bytes.count]).map { $0..<$1 }
        var text: [UInt8] = []
        var printed = 0
        for piece in pieces.sorted(by: { $0.lowerBound < $1.lowerBound }) where piece.upperBound > printed {
            text += file.bytes[max(printed, piece.lowerBound)..<piece.upperBound]
            printed = piece.upperBound
        }
        return file.encoding.encode(String(decoding: text, as: UTF8.self))
    }

    /// As a person lays code out. `owners` is what `owners()` gives.
    package func wantsSpace(before index: Int, owners: [Int]) -> Bool {
        guard index > 0 else { return false }
        let (left, right) = (tokens[index - 1], tokens[index])
        let (leftOwner, rightOwner) = (self[owners[index - 1]], self[owners[index]])
        if leftOwner.kind == .prefix, leftOwner.key == index - 1 { return right.kind == .symbol && right.text != "(" }
        if ["(", "[", "."].contains(left.text) || [")", "]", "[", ",", ";", "."].contains(right.text) { return false }
        if right.text == ":" { return rightOwner.kind != .caseLabel }
        if right.text == "(" { return ![.call, .function, .method, .qualifier].contains(rightOwner.kind) }
        return rightOwner.kind != .postfix || rightOwner.key != index
    }
}
