import Diagnostics
import SceneModel

/// Rewrites preprocessed GLSL of any version, desktop or ES, as 4.50 core.
struct Modernizer {
    /// Words that 4.50 or NVIDIA reserves and never uses, so that here they can only be an author's names.
    private static let reserved: Set<String> = [
        "char", "active", "asm", "cast", "class", "common", "enum", "extern", "external", "filter", "fixed", "goto",
        "half",
        "inline",
        "input", "interface", "long", "namespace", "noinline", "output", "partition", "public", "resource", "short",
        "sizeof",
        "static", "superp", "template", "this", "typedef", "union", "unsigned", "using", "packed", "subroutine",
        "fvec2",
        "fvec3", "fvec4", "hvec2", "hvec3", "hvec4",
    ]
    /// Words that older versions leave free. As keywords they come before another word; as names they never do.
    private static let newKeywords: Set<String> = [
        "buffer", "centroid", "coherent", "flat", "noperspective", "patch", "precise", "readonly", "restrict", "sample",
        "shared", "smooth", "volatile", "writeonly", "image1D", "image2D", "image3D", "imageCube", "imageBuffer",
        "highp", "mediump", "lowp", "precision", "invariant",
    ]
    /// Types that GLSL 1.10 lacks. One that comes straight after an old type is the name being declared.
    private static let newTypes = Set(
        ["uint"] + (2...4).flatMap { ["uvec\($0)", "mat\($0)x2", "mat\($0)x3", "mat\($0)x4"] })
    private static let lookups: [String: String] = {
        var names: [String: String] = [:]
        for shape in ["2D", "3D", "Cube"] {
            for kind in ["", "Proj", "Lod", "ProjLod", "Grad", "ProjGrad"] {
                for vendor in ["", "EXT", "ARB"] { names["texture\(shape)\(kind)\(vendor)"] = "texture\(kind)" }
            }
        }
        return names
    }()

    /// Constant to a browser, but glslang does not fold them.
    private static let unfolded: Set<String> = [
        "uintBitsToFloat", "intBitsToFloat", "floatBitsToUint", "floatBitsToInt",
    ]

    let stage: ShaderStage
    var tokens: [Token]

    /// `extensions` are those that the author asked for.
    func source(extensions: [String], file: String) -> ShaderSource {
        // Those of ES and WebGL name features that 4.50 has anyway.
        let kept = extensions.filter { $0.hasPrefix("GL_ARB_") || $0.hasPrefix("GL_NV_") || $0.hasPrefix("GL_KHR_") }
        var header = ["#version 450"] + kept.map { "#extension \($0) : enable" }
        let rewritten = rewritten()
        // The default layout of a block is each driver's own, and providers, dumps and the engine need one that is known.
        if rewritten.mentions("buffer") { header.append("layout ( std430 ) buffer ;") }
        if rewritten.mentions("ts_FragColor") { header.append("out vec4 ts_FragColor ;") }
        var text = header.joined(separator: "\n")
        var origins = header.map { _ in SourcePlace(file) }
        var last: SourcePlace?
        for token in rewritten {
            if token.place != last { origins.append(token.place) }
            text += token.place != last ? "\n" : " "
            text += token.text
            last = token.place
        }
        return ShaderSource(stage: stage, text: text + "\n", origins: origins)
    }

    private func rewritten() -> [Token] {
        let ownNames = namesToRename()
        var variables = Self.unfolded
        var result: [Token] = []
        var index = 0
        while index < tokens.count {
            var token = tokens[index]
            index += 1
            guard token.kind == .word else {
                result.append(token)
                continue
            }
            switch token.text {
            case "precision" where tokens[text: index + 2] == ";" && !ownNames.contains("precision"):
                index += 3
                continue
            case "highp", "mediump", "lowp":
                guard ownNames.contains(token.text) else { continue }
                token.text += Naming.renamedSuffix
            case "invariant" where stage == .fragment && !ownNames.contains("invariant"):
                // Older versions repeat the vertex shader's qualifier on the input, which 4.50 refuses.
                if [",", ";"].contains(tokens[text: index + 1]) {
                    index = tokens[index...].firstIndex { $0.text == ";" }.map { $0 + 1 } ?? index
                }
                continue
            case "const" where !["(", ","].contains(tokens[text: index - 2]):
                let declaration = Array(tokens[index...].prefix { $0.text != ";" })
                guard declaration.contains(where: { variables.contains($0.text) }) else { break }
                variables.formUnion(declaration.globalNames)
                continue
            case "attribute": token.text = "in"
            case "varying": token.text = stage == .vertex ? "out" : "in"
            case "gl_FragColor": token.text = "ts_FragColor"
            case "gl_FragData" where tokens[text: index + 1] == "0" && tokens[text: index + 2] == "]":
                token.text = "ts_FragColor"
                index += 3
            case "gl_FragDepthEXT": token.text = "gl_FragDepth"
            case let word where ownNames.contains(word):
                // A variable named `texture` leaves the function of that name alone.
                let isBuiltInCall = word == "texture" && tokens[text: index] == "(" && !ownNames.contains("texture(")
                if !isBuiltInCall { token.text += Naming.renamedSuffix }
            case let word: token.text = Self.lookups[word] ?? word
            }
            result.append(token)
        }
        return result
    }

    /// The author's names that 4.50, or the rewriting above, would take for something else.
    private func namesToRename() -> Set<String> {
        var names: Set<String> = []
        var lookups: Set<String> = []
        for (index, token) in tokens.enumerated() where token.kind == .word {
            let next = tokens[text: index + 1]
            let precedesWord = index + 1 < tokens.count && tokens[index + 1].kind == .word
            let isName =
                Self.reserved.contains(token.text)
                || (Self.newKeywords.contains(token.text) && !precedesWord && !isLayoutQualifier(index))
                || (Self.newTypes.contains(token.text) && ValueType(glsl: tokens[text: index - 1]) != nil)
                || (["texture", "layout", "double"].contains(token.text) && next != "(" && next != "[" && !precedesWord)
            if isName { names.insert(token.text) }
            if Self.lookups[token.text] != nil { lookups.insert(token.text) }
        }
        // An author's own texture3D() is not the old name of texture().
        names.formUnion(lookups.filter { tokens.defines(function: $0) })
        if !lookups.isSubset(of: names), tokens.defines(function: "texture") {
            names.formUnion(["texture", "texture("])
        }
        return names
    }

    private func isLayoutQualifier(_ index: Int) -> Bool { tokens[text: index - 2] == "layout" }
}
