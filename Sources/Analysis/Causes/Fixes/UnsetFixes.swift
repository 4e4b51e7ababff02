import SceneModel

/// An unset value becomes zero, which is what browsers make of it.
extension UnsetValue {
    func fixes(in context: FixContext) -> [Fix] {
        guard let site = Site(declaration, in: model, context: context), let symbol = model.symbol(of: declaration)
        else {
            return []
        }
        let name = Naming.authorsName(symbol.name)
        let fix: Fix?
        if let output {
            let type = model.globals(qualifiedBy: "out").first { Naming.authorsName($0.name) == output }?.type
            fix = first(zeroing: output, type ?? .value(.vector(4)), at: site)
        } else if declaration.kind == .function {
            fix = finalReturn(of: symbol.type, at: site)
        } else if declaration.kind == .parameter {
            fix = first(zeroing: name, symbol.type, at: site)
        } else {
            fix = initializer(for: name, symbol.type, at: site)
        }
        return [fix].compactMap(\.self)
    }

    private func first(zeroing name: String, _ type: GLSLType, at site: Site) -> Fix? {
        guard let text = statements(zeroing: name, type) else { return nil }
        let function = Naming.authorsName(declaration.function?.keyToken.span.text ?? "")
        return Fix([site.insertingFirst(text, in: declaration.function)], advice: "begin \(function)() with `\(text)`")
    }

    private func finalReturn(of type: GLSLType, at site: Site) -> Fix? {
        guard let zero = zero(of: type), let body = declaration.body, let brace = body.tokens.last?.span else {
            return nil
        }
        let start = brace.range.lowerBound
        let last = body.children.last?.tokens.first?.siteSpan
        let inner = last.flatMap { $0.file.indentation(at: $0.range.lowerBound) }
        var text = "return \(zero); "
        if let outer = brace.file.indentation(at: start), let inner, body.tokens.last?.expansion == nil {
            text = "\(inner.trimmingPrefix(outer))return \(zero);\(brace.file.newline)\(outer)"
        }
        return Fix([TextEdit(brace.start, text)], advice: "end it with `return \(zero);`")
    }

    private func initializer(for name: String, _ type: GLSLType, at site: Site) -> Fix? {
        if let zero = zero(of: type) {
            return Fix([TextEdit(site.span.end, " = " + zero)], advice: "declare it as `\(name) = \(zero)`")
        }
        guard let text = statements(zeroing: name, type) else { return nil }
        if model.symbol(of: declaration)?.kind == .global {
            return Fix(
                [site.insertingFirst(text, in: model.authorsEntryPoint)], advice: "begin the shader with `\(text)`")
        }
        guard let end = site.span(of: declaration.parent)?.range.upperBound else { return nil }
        return Fix([TextEdit(site.span.file.gap(at: end), " " + text)], advice: "follow its declaration with `\(text)`")
    }

    private func zero(of type: GLSLType) -> String? { Zeroes(model, style: .forAuthor).value(of: type) }

    private func statements(zeroing target: String, _ type: GLSLType) -> String? {
        var zeroes = Zeroes(model, style: .forAuthor)
        return try? zeroes.statements(zeroing: target, type)
    }
}
