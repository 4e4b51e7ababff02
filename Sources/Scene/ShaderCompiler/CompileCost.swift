import CWorker

/// Measures of how long a driver will take over a shader.
extension Module {
    /// It stops growing far above any limit.
    func inlinedInstructions() -> Int {
        var sizes: [ID: Int] = [:]
        var stack = [entryPoint]
        var seen: Set<ID> = []
        while let id = stack.last {
            let body = functions[id]?.blocks.values.joined()
            let callees = body?.filter { $0.op == SpvOpFunctionCall }.map { $0[2] } ?? []
            if seen.insert(id).inserted {
                stack += callees.filter { !seen.contains($0) }
                continue
            }
            sizes[id] = min(callees.reduce(body?.count ?? 0) { $0 + (sizes[$1] ?? 0) }, 1 << 40)
            stack.removeLast()
        }
        return sizes[entryPoint] ?? 0
    }

    func longestWrittenArray() -> (length: Int, token: Int) {
        let body = instructions
        var lengths: [ID: Int] = [:]
        for global in globals where global.storage == SpvStorageClassPrivate {
            if case .array(_, let length) = types[global.type] { lengths[global.id] = length }
        }
        for local in body where local.op == SpvOpVariable {
            if case .array(_, let length) = types[pointee(of: local[0])] { lengths[local[1]] = length }
        }
        let written = Set(body.filter { $0.op == SpvOpStore }.map { $0[0] })
        let found = body.filter { $0.op == SpvOpAccessChain && written.contains($0[1]) && constants[$0[3]] == nil }
        return found.map { (lengths[$0[2]] ?? 0, Glslang.token(onLine: $0.line) ?? 0) }.max(by: <) ?? (0, 0)
    }
}
