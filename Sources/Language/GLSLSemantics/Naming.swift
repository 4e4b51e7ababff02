/// How the names in a compiled shader relate to its author's.
package enum Naming {
    /// Starts the names that Twinshade adds.
    package static let hostPrefix = "ts_"
    /// A global `int` that is always zero. Variables that the author left unset are initialised from it, so that the CPU
    /// engine can still tell.
    package static let unsetMarker = "ts_unset"
    package static let colourOutput = "ts_FragColor"
    /// Starts the names that exact shading adds.
    package static let exactPrefix = "ts_exact_"
    /// Starts the names of the functions that compute as a target does. A trace does not go into them.
    package static let targetPrefix = "ts_target_"
    /// Starts the names that stand for the compatibility profile's own, which start with `gl_`.
    package static let legacyPrefix = "ts_gl_"
    /// Ends an author's name that GLSL 4.50, glslang or Twinshade has a use for. One that ends so already gets it twice.
    package static let renamedSuffix = "_ts"

    package static func isHostName(_ name: String) -> Bool {
        name.hasPrefix(hostPrefix) && !name.hasSuffix(renamedSuffix) && !name.hasPrefix(legacyPrefix)
    }

    /// The variable that a path starts from: `lights` for `lights[1].colour`.
    package static func variable(in path: String) -> String { String(path.prefix { $0 != "." && $0 != "[" }) }

    /// As the author wrote it. It may be a path, such as `lights[1].colour`.
    package static func authorsName(_ name: String) -> String {
        if name == colourOutput { return "gl_FragColor" }
        if name.hasPrefix(legacyPrefix) { return String(name.dropFirst(hostPrefix.count)) }
        guard name.utf8.contains(UInt8(ascii: "_")) else { return name }
        return name.split(separator: ".", omittingEmptySubsequences: false).map { part in
            let word = part.prefix { $0 != "[" }
            return word.hasSuffix(renamedSuffix)
                ? "\(word.dropLast(renamedSuffix.count))\(part[word.endIndex...])" : String(part)
        }.joined(separator: ".")
    }
}
