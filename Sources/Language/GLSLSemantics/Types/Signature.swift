/// One overload of a function.
package struct Signature: Sendable {
    package enum Passing: String, Sendable {
        case `in`, out, `inout`
        /// The argument must be a constant expression.
        case const
    }

    package var result: GLSLType
    package var parameters: [GLSLType]
    /// Of a built-in function's parameters.
    package var passing: [Passing] = []
    /// The author's function, or nil for a built-in one.
    package var symbol: Int?

    fileprivate func cost(of arguments: [GLSLType]) -> Int? {
        guard arguments.count == parameters.count else { return nil }
        var total = 0
        for (argument, parameter) in zip(arguments, parameters) {
            guard let cost = argument.costOfConverting(to: parameter) else { return nil }
            total += cost
        }
        return total
    }
}

extension [Signature] {
    /// The overload that needs the least conversion, and the first of equals. Its result is unknown if an unknown
    /// argument leaves that open.
    package func best(for arguments: [GLSLType]) -> Signature? {
        var best: (signature: Signature, cost: Int)?
        var isOpen = false
        let hasUnknown = arguments.contains(.unknown)
        for signature in self {
            guard let cost = signature.cost(of: arguments) else { continue }
            if cost == 0, !hasUnknown { return signature }
            if hasUnknown, let best, best.signature.result != signature.result { isOpen = true }
            if cost < best?.cost ?? .max { best = (signature, cost) }
        }
        if isOpen { best?.signature.result = .unknown }
        return best?.signature
    }
}
