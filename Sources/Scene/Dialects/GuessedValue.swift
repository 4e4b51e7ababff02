import SceneModel

/// For a uniform that an app would have set. Zero would leave most shaders blank, so guess something that shows.
package func guessedValue(of name: String, type: ValueType, after earlier: some Sequence<Parameter>) -> [Double] {
    let word = name.lowercased()
    if type.columns > 1 { return type.identity }
    if type.rows >= 3 {
        let isSecond = earlier.count { $0.type.rows >= 3 } % 2 == 1
        return Array((isSecond ? [0.1, 0.3, 0.8, 1] : [1, 0.5, 0.1, 1]).prefix(type.rows))
    }
    if type.rows == 2 { return word == "c" ? [-0.76, 0.15] : word.hasSuffix("offset") ? [0, 0] : [0.5, 0.5] }
    if word.contains("iteration") { return [128] }
    return [
        type.scalar != .bool
            && ["rows", "cols", "columns", "count", "density", "frequency", "width"].contains(where: word.hasSuffix)
            ? 8 : 1
    ]
}
