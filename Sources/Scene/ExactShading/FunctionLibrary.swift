import GLSLSyntax
import SceneModel

/// GLSL functions by name, of which a shader gets only those that it needs.
///
/// In their text `$` stands for `Naming.exactPrefix`. Every local variable and every result is made `precise`, which
/// forbids a compiler to fuse or reorder the arithmetic that leads to it.
struct FunctionLibrary: Sendable {
    private struct Function {
        let name: String
        let text: String
        let calls: Set<String>
    }

    private var functions: [Function] = []
    private var indices: [String: [Int]] = [:]

    /// A function may call only those that were added before it.
    mutating func add(_ text: String, defines: [String: String] = [:]) {
        var code = Preprocessor(files: SourceFiles(), defines: defines)
        code.run(SourceFile(text.replacing("$", with: Naming.exactPrefix), name: "", isHostText: true))
        for function in code.tree.root.children {
            let nodes = function.subtree.map { function.tree[$0] }
            let calls = Set(nodes.filter { $0.kind == .call }.map(\.text))
            indices[function.text, default: []].append(functions.count)
            functions.append(Function(name: function.text, text: Self.preciseText(of: function), calls: calls))
        }
    }

    func has(_ name: String) -> Bool { indices[name] != nil }

    /// Every overload of these names, and all that they call.
    func definitions(of names: Set<String>) -> String {
        var needed: Set<Int> = []
        var work = Array(names)
        while let name = work.popLast() {
            for index in indices[name] ?? [] where needed.insert(index).inserted { work += functions[index].calls }
        }
        return needed.sorted().map { functions[$0].text }.joined(separator: "\n")
    }

    private static func preciseText(of function: SyntaxNode) -> String {
        var words = function.tokens.map(\.text)
        let start = function.tokenRange.lowerBound
        for node in function.subtree.map({ function.tree[$0] }) {
            let first = node.tokenRange.lowerBound - start
            if node.kind == .declaration { words[first] = "precise " + words[first] }
            guard node.kind == .jump, let value = node[0], value.kind != .name else { continue }
            words[first] = "{ precise \(function.typeSpecifier?.text ?? "") result ="
            words[node.tokenRange.upperBound - 1 - start] = "; return result; }"
        }
        return words.joined(separator: " ")
    }
}

extension FunctionLibrary {
    /// With `hasMipmaps` lookups choose a level, and with `hasGradients` they may take derivatives to do so.
    /// With `hasVerticalWraps` a sampler's state has a wrap for each way.
    static func exact(hasMipmaps: Bool, hasGradients: Bool, hasVerticalWraps: Bool) -> FunctionLibrary {
        if hasVerticalWraps {
            var defines: [String: String] = ["VERTICAL_WRAPS": "1"]
            if hasMipmaps { defines["MIPMAPS"] = "1" }
            if hasMipmaps, hasGradients { defines["GRADIENTS"] = "1" }
            return withLookups(defines: defines)
        }
        return !hasMipmaps ? withoutMipmaps : hasGradients ? withGradients : withExplicitLevels
    }

    private static let withoutMipmaps = withLookups(defines: [:])
    private static let withExplicitLevels = withLookups(defines: ["MIPMAPS": "1"])
    private static let withGradients = withLookups(defines: ["MIPMAPS": "1", "GRADIENTS": "1"])

    private static let withoutLookups: FunctionLibrary = {
        var library = FunctionLibrary()
        library.add(intrinsics)
        for text in [arithmetic, transcendentals, geometry] {
            for size in 1...4 { library.add(componentwise + text, defines: types(ofSize: size)) }
        }
        library.add(packing)
        return library
    }()

    private static func withLookups(defines: [String: String]) -> FunctionLibrary {
        var library = withoutLookups
        library.add(texels)
        let shapes = [("sampler2D", 2, flatLookups), ("sampler3D", 3, flatLookups), ("samplerCube", 3, cubeLookups)]
        for (sampler, size, text) in shapes {
            let all = defines.merging(types(ofSize: size)) { $1 }.merging(["S": sampler]) { $1 }
            let more = sampler == "samplerCube" ? "" : offsetLookups
            library.add(samplerState + text + commonLookups + more, defines: all)
        }
        return library
    }

    /// T, I, U and B are floats, ints, uints and bools of one size.
    private static func types(ofSize size: Int) -> [String: String] {
        let scalars: [String: ValueType.Scalar] = ["T": .float, "I": .int, "U": .uint, "B": .bool]
        return scalars.mapValues { ValueType($0, rows: size).description }.merging(["SIZE": "\(size)"]) { $1 }
    }

    private static let componentwise = """
        #if SIZE == 1
        #define LESS(a, b) ((a) < (b))
        #define EQUAL(a, b) ((a) == (b))
        #else
        #define LESS(a, b) lessThan(a, b)
        #define EQUAL(a, b) equal(a, b)
        #endif
        #define BITS floatBitsToInt
        #define FLOAT intBitsToFloat
        #define PI 3.14159274
        #define HALF_PI 1.57079637
        // Adding 1.5·2²³ rounds to a whole number, and leaves it in the low bits.
        #define ROUNDER 12582912.0

        """

    /// What a back end replaces where it can do better.
    private static let intrinsics = """
        bool \(Intrinsic.isQuadWhole.name)() { return true; }
        int \(Intrinsic.sharedLevel.name)(int level) { return level; }
        """
}
