import SceneModel

/// An unset value becomes zero, which is what browsers make of it.
extension UnsetValue {
    func fixes(in context: FixContext) -> [Fix] {
        guard let symbol = model.symbol(of: declaration) else { return [] }
        guard let site = Site(declaration, in: model, context: context) else { return [Fix(blockedBy: Site.tangled)] }
        guard hasFixedMembers(symbol.type, at: site) else { return [Fix(blockedBy: Site.changingTypes)] }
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
        guard let text = statements(zeroing: name, type, at: site) else { return nil }
        let function = Naming.authorsName(declaration.function?.keyToken.span.text ?? "")
        return Fix([site.insertingFirst(text, in: declaration.function)], advice: "begin \(function)() with `\(text)`")
    }

    private func finalReturn(of type: GLSLType, at site: Site) -> Fix? {
        guard let zero = zero(of: type, at: site), let body = declaration.body, let brace = body.tokens.last?.span
        else {
            return nil
        }
        let start = brace.range.lowerBound
        let last = body.children.last?.tokens.first?.siteSpan
        let inner = last.flatMap { $0.file.indentation(at: $0.range.lowerBound) }
        var text = "return \(zero); "
        if let outer = brace.file.indentation(at: start), let inner, body.tokens.last?.expansion == nil {
            text = "\(inner.trimmingPrefix(outer))return \(zero);\(brace.file.newline)\(outer)"
        }
        // Desktop compilers drop the last test, and return the value that it guards.
        let guarded: SyntaxNode? = body.descendants.last { $0.jump == .return }?.value
        let kind: Fix.Kind = guarded == nil || site.settledValue(of: guarded) == 0 ? .exact : .changesValues
        return Fix([TextEdit(brace.start, text)], kind: kind, advice: "end it with `return \(zero);`")
    }

    private func initializer(for name: String, _ type: GLSLType, at site: Site) -> Fix? {
        // Another branch may have an initialiser.
        guard let whole = site.span(of: declaration.parent), !site.layout.hasDirective(in: whole.range) else {
            return Fix(blockedBy: Site.tangled)
        }
        if let zero = zero(of: type, at: site) {
            return Fix([TextEdit(site.span.end, " = " + zero)], advice: "declare it as `\(name) = \(zero)`")
        }
        guard let text = statements(zeroing: name, type, at: site) else { return nil }
        if model.symbol(of: declaration)?.kind == .global {
            guard site.isAlwaysDeclared(before: model.authorsEntryPoint) else {
                return Fix(blockedBy: Site.conditionalGlobal)
            }
            return Fix(
                [site.insertingFirst(text, in: model.authorsEntryPoint)], advice: "begin the shader with `\(text)`")
        }
        return Fix([TextEdit(whole.end, " " + text)], advice: "follow its declaration with `\(text)`")
    }

    /// A structure's members may depend on an `#if`.
    private func hasFixedMembers(_ type: GLSLType, at site: Site) -> Bool {
        switch type {
        case .array(let element, _): return hasFixedMembers(element, at: site)
        case .structure(let id, let name):
            let structure: Symbol = model.symbols[id]
            guard let span = structure.node.spelling(beside: structure.node.keyToken) else { return true }
            let layout: FileLayout = site.context.layout(of: span.file)
            let hasTwin = !layout.branches(at: span.range.lowerBound).isEmpty && site.context.idleWords.contains(name)
            return !layout.hasDirective(in: span.range) && !hasTwin
                && model.partTypes(of: structure).allSatisfy { hasFixedMembers($0, at: site) }
        default: return true
        }
    }

    /// A type that a macro gives is named as the author named it.
    private func zero(of type: GLSLType, at site: Site) -> String? {
        let specifier: SyntaxNode? = (declaration.kind == .declarator ? declaration.parent : declaration)?.typeSpecifier
        if output == nil, type.value != nil, let specifier,
            specifier.keyToken.expansion !== declaration.keyToken.expansion,
            let spelt = site.text(of: specifier)
        {
            return spelt + "(0)"
        }
        return Zeroes(model, style: .forAuthor).value(of: type)
    }

    private func statements(zeroing target: String, _ type: GLSLType, at site: Site) -> String? {
        if let zero = zero(of: type, at: site) { return "\(target) = \(zero);" }
        var zeroes = Zeroes(model, style: .forAuthor)
        zeroes.asksLengths = site.context.hasIntegers
        let sizes: [SyntaxNode] = declaration.children(.arraySize).compactMap(\.value)
        // Without length(), the loop would keep today's size.
        guard zeroes.asksLengths || sizes.allSatisfy(site.isSettled) else { return nil }
        return try? zeroes.statements(zeroing: target, type)
    }
}

extension Site {
    static let conditionalGlobal = "the global is declared inside an #if, or in a file that other scenes include"

    /// Whether a statement at the start of the entry point can set this global for all who declare it.
    func isAlwaysDeclared(before entry: SyntaxNode?) -> Bool {
        guard let entry = entry?.keyToken.siteSpan, !context.isShared(span.file) else { return false }
        guard entry.file.name == span.file.name else {
            return layout.branches(at: span.range.lowerBound).isEmpty
                && context.sources(reading: span.file).allSatisfy {
                    $0.model.authorsEntryPoint?.keyToken.siteSpan.file.name == entry.file.name
                }
        }
        return layout.branches(at: span.range.lowerBound) == layout.branches(at: entry.range.lowerBound)
    }
}
