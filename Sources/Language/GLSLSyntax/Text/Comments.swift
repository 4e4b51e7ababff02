/// A comment of either kind.
package struct Comment {
    package let span: Span

    package var isBlock: Bool { span.file.bytes[span.range].starts(with: "/*".utf8) }

    /// Without its delimiters.
    package var text: String {
        let body = span.file.bytes[span.range].dropFirst(2)
        let isClosed = isBlock && body.suffix(2).elementsEqual("*/".utf8)
        return String(decoding: body.dropLast(isClosed ? 2 : 0), as: UTF8.self)
    }
}

extension SourceFile {
    package var allComments: some Collection<Comment> { comments.lazy.map { Comment(span: Span(self, $0)) } }

    /// The block comment that follows a byte with no token in between, on the same line.
    package func blockComment(after offset: Int) -> Comment? {
        let index = comments.sortedPrefixLength(while: { $0.lowerBound < offset })
        guard index < comments.count, line(at: comments[index].lowerBound) == line(at: offset) else { return nil }
        let next = lexemes.sortedPrefixLength(while: { $0.range.lowerBound < offset })
        let comment = Comment(span: Span(self, comments[index]))
        let isNext = next == lexemes.count || lexemes[next].range.lowerBound > comments[index].lowerBound
        return isNext && comment.isBlock ? comment : nil
    }

    /// The `//` comment that ends the line that holds a byte.
    package func lineComment(after offset: Int) -> Comment? {
        guard let end = bytes(ofLine: line(at: offset))?.endIndex else { return nil }
        let count = comments.sortedPrefixLength(while: { $0.lowerBound < end })
        guard count > 0, comments[count - 1].lowerBound >= offset else { return nil }
        let comment = Comment(span: Span(self, comments[count - 1]))
        return comment.isBlock ? nil : comment
    }
}
