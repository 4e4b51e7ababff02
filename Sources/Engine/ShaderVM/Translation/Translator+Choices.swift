import ShaderCompiler
import ShaderIR

/// Samplers, images and blocks that are chosen at run time. An instruction is translated once for each that it may mean.
extension Translator {
    func holdsSampler(_ type: ID) -> Bool {
        switch module.types[type] {
        case .sampler, .image: true
        case .array(let element, _): holdsSampler(element)
        case .structure(let members): members.contains(where: holdsSampler)
        default: false
        }
    }

    /// After one step into a struct or an array.
    func choices(within outer: [Choice], member: String?, index: Value, length: Int) -> [Choice] {
        if let suffix = member.map({ ".\($0)" }) ?? builder.constantValue(index).map({ "[\(Int($0))]" }) {
            return outer.map { Choice(name: $0.name + suffix, test: $0.test) }
        }
        return outer.flatMap { choice in
            (0..<length).map { element in
                let test = builder.emit(.wordEqual, index, builder.word(element))
                return Choice(
                    name: "\(choice.name)[\(element)]",
                    test: choice.test == noValue ? test : builder.emit(.and, choice.test, test))
            }
        }
    }

    /// `kinds` are those of what `body` returns.
    func choosing(among choices: [Choice], giving kinds: [Bool] = [], _ body: (String) throws -> [Value]) throws
        -> [Value]
    {
        guard let first = choices.first else { throw refusal("this kind of sampler or image") }
        if first.test == noValue { return try body(first.name) }
        let result = builder.declare(kinds, values: kinds.map { builder.constant(0, isReal: $0) })
        for choice in choices {
            try builder.branch(choice.test) { builder.store(try body(choice.name), from: result) }
        }
        return builder.load(count: kinds.count, from: result)
    }
}
