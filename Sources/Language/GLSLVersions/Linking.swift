import Diagnostics
import GLSLSemantics
import GLSLSyntax

/// A uniform, an input, an output or a block, as a linker sees it.
private struct Declared {
    let name: String
    let node: SyntaxNode
    /// With the members of a struct. It has a question mark where it is not known.
    let type: String
    let isUsed: Bool
    /// In components, four to each location.
    let location: Int?
    let words: Set<String>
    let precision: String?

    func differsInType(from other: Declared) -> Bool { type != other.type && !(type + other.type).contains("?") }
    var interpolation: String { words.intersection(["flat", "noperspective"]).first ?? "smooth" }
}

extension [WrittenCode] {
    /// What keeps these stages from linking. They are in the order of the pipeline.
    package var linkViolations: [Violation] {
        let uniforms: [Violation] = indices.flatMap { index in
            prefix(index).flatMap { self[index].uniformViolations(with: $0) }
        }
        return uniforms + zip(self, dropFirst()).flatMap { $1.inputViolations(after: $0) }
    }
}

extension WrittenCode {
    private var isES: Bool { target.isES || directives.version?.isES == true }
    private var file: String {
        model.tree.tokens.first(where: \.isAuthors)?.siteSpan.file.name ?? "the \(stage.title) shader"
    }

    private func violation(_ message: String, at node: SyntaxNode) -> Violation {
        Violation(
            code: .link, message: message, place: node.place, node: node, remedy: nil, isRefused: true, written: self)
    }

    fileprivate func uniformViolations(with earlier: WrittenCode) -> [Violation] {
        let theirs: [Declared] = earlier.declared(as: ["uniform", "buffer"])
        return declared(as: ["uniform", "buffer"]).compactMap { own in
            guard let other = theirs.first(where: { $0.name == own.name }) else { return nil }
            if own.differsInType(from: other) {
                return violation("'\(own.name)' is \(own.type) here and \(other.type) in \(earlier.file)", at: own.node)
            }
            guard isES, own.isUsed, other.isUsed, let here = own.precision, let there = other.precision, here != there
            else { return nil }
            return violation(
                "the uniform '\(own.name)' is \(here) here and \(there) in \(earlier.file); give both one precision",
                at: own.node)
        }
    }

    fileprivate func inputViolations(after earlier: WrittenCode) -> [Violation] {
        let outputs: [Declared] = earlier.declared(as: ["out", "varying"])
        return declared(as: ["in", "varying"]).compactMap { own in
            let located: Declared? = outputs.first { own.location != nil && $0.location == own.location }
            guard let other = located ?? outputs.first(where: { $0.name == own.name }) else {
                let hint: String = own.name.closest(among: outputs.map(\.name)).map { "; did you mean '\($0)'?" } ?? ""
                return own.isUsed ? violation("\(earlier.file) has no output '\(own.name)'" + hint, at: own.node) : nil
            }
            if own.isUsed, let here = own.location, let there = other.location, here / 4 != there / 4 {
                return violation(
                    "'\(own.name)' has location \(here / 4) here and \(there / 4) in \(earlier.file)", at: own.node)
            }
            if own.differsInType(from: other) {
                return violation("'\(own.name)' is \(own.type) here and \(other.type) in \(earlier.file)", at: own.node)
            }
            // From GLSL 4.40 on, only the fragment shader's qualifier counts.
            guard stage == .fragment, isES || directives.version?.number ?? .max < 440,
                own.interpolation != other.interpolation
            else { return nil }
            return violation(
                "'\(own.name)' is \(own.interpolation) here and \(other.interpolation) in \(earlier.file)", at: own.node
            )
        }
    }

    private func declared(as storage: Set<String>) -> [Declared] {
        var precisions: [String: String] = stage == .fragment ? ["int": "mediump"] : ["int": "highp", "float": "highp"]
        var found: [Declared] = []
        for item in model.tree.root.children {
            if item.kind == .precision {
                precisions[item.tokens.dropLast().last?.text ?? ""] = item.tokens.dropFirst().first?.text
            }
            let words = Set(item.qualifiers.map(\.text))
            guard item.kind == .declaration, !words.isDisjoint(with: storage) else { continue }
            let takesArray: Bool =
                words.contains("in") ? stage.takesPrimitives : words.contains("out") && stage == .tessControl
            let instances: [Symbol] = item.children(.declarator).compactMap(model.symbol)
            func add(_ symbol: Symbol, as type: GLSLType, isUsed: Bool) {
                var type: GLSLType = type
                if takesArray, !words.contains("patch"), case .array(let element, _) = type { type = element }
                let scalar: String? = type.element.value.flatMap {
                    $0.scalar == .bool ? nil : $0.scalar == .float ? "float" : "int"
                }
                let own: String? = words.intersection(["lowp", "mediump", "highp"]).first
                found.append(
                    Declared(
                        name: symbol.name, node: symbol.node, type: describe(type), isUsed: isUsed,
                        location: location(of: item), words: words,
                        precision: scalar.flatMap { own ?? precisions[$0] }))
            }
            if item.typeSpecifier?.kind == .interfaceBlock, let block = item.typeSpecifier.flatMap(model.symbol) {
                let isUsed: Bool = (instances + block.parts.map { model.symbols[$0] }).contains(where: \.isReferenced)
                add(block, as: instances.first?.type ?? block.type, isUsed: isUsed)
            } else {
                for symbol in instances { add(symbol, as: symbol.type, isUsed: symbol.isReferenced) }
            }
        }
        return found.filter { !BuiltInVariables.contains($0.name) }
    }

    private func location(of declaration: SyntaxNode) -> Int? {
        let tokens: [Token] = declaration.qualifiers.flatMap(\.tokens)
        func number(after word: String) -> Int? {
            tokens.firstIndex { $0.text == word }.flatMap { tokens.dropFirst($0 + 2).first?.integer }
        }
        return number(after: "location").map { 4 * $0 + (number(after: "component") ?? 0) }
    }

    private func describe(_ type: GLSLType) -> String {
        switch type {
        case .array(let element, let length): describe(element) + "[\(length.map(String.init) ?? "?")]"
        case .structure(let id, _):
            "{ "
                + model.symbols[id].parts.map { "\(describe(model.symbols[$0].type)) \(model.symbols[$0].name); " }
                .joined() + "}"
        default: type.description
        }
    }
}
