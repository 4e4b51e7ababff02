import Diagnostics
import Pixels
import SceneModel

/// Ways to compile a file that leaves something unsaid.
extension Importer {
    static let esDefines = ["GL_ES": "1", "__VERSION__": "100"]
    /// With the extensions that nearly every browser and phone has.
    static let esTargetDefines = esDefines.merging([
        "GL_OES_standard_derivatives": "1", "GL_EXT_shader_texture_lod": "1",
    ]) { $1 }
    /// What most hosts put before a shader.
    static let highPrecision = "precision highp float; precision highp int;\n"

    /// A file with no `#version` is desktop GLSL to one host and ES to another. It is tried as desktop first, and as ES
    /// if that fails and it asks which it is.
    func compileAsDesktopOrES(stage: ShaderStage, file: String, preprocess: ([String: String]) throws -> Preprocessor)
        throws
        -> Shader
    {
        let code = try preprocess([:])
        do {
            return try compile(code, stage: stage, file: file)
        } catch  where code.directives.version == nil && code.testedNames.contains("GL_ES") {
            guard let shader = try? compile(preprocess(Self.esDefines), stage: stage, file: file) else { throw error }
            return shader
        }
    }

    /// A file of any stage that declares what it uses, or leaves that to three.js. `didRead` is given each reading of it.
    func compile(
        _ file: SourceFile, as stage: ShaderStage, defines: [String: String] = [:],
        didRead: (Preprocessor) -> Void = { _ in }
    )
        throws -> Shader
    {
        try compileAsDesktopOrES(stage: stage, file: file.name) { version in
            let all: [String: String] = version.merging(defines) { $1 }
            let code: Preprocessor = try preprocess(file, defines: all)
            didRead(code)
            return try ThreeJS.declarations(for: code, stage: stage).map {
                try preprocess(file.host($0), file, defines: all)
            } ?? code
        }
    }

    /// Goes on after a piece that does not compile, and then throws the errors of them all.
    func compileEach<Piece, Result>(of pieces: [Piece], _ compile: (Piece) throws -> Result) throws -> [Result] {
        var results: [Result] = []
        var errors: [Diagnostic] = []
        for piece in pieces {
            do { results.append(try compile(piece)) } catch {
                errors.append(Diagnostic(error))
                if !Diagnostic(error).isMistakeInCode { break }
            }
        }
        if let error = Diagnostic(all: errors) { throw error }
        return results
    }
}

extension Diagnostic {
    var isMistakeInCode: Bool {
        [.compile, .undeclared, .noEntryPoint, .preprocessor, .unknownDirective, .missingInclude].contains(code)
    }
}

extension Preprocessor {
    /// Runs the files in turn, and throws any mistakes. Compiling code with an include or a macro missing gives only noise.
    mutating func read(_ sources: [SourceFile]) throws {
        for source in sources { run(source) }
        if let error = Diagnostic(all: errors) { throw error }
    }
}

extension ImageShape {
    var samplerType: String { self == .flat ? "sampler2D" : self == .cube ? "samplerCube" : "sampler3D" }

    func standIn(variant: Int) -> StandIn {
        isCube ? .sky : self == .volume ? .volumeNoise : .photo(variant: variant)
    }
}

extension UniformSource {
    static let resolution = computed([.host(.targetWidth), .host(.targetHeight), .number(1)])
    static let pointerFromZeroToOne = computed([.host(.pointerX) / .host(.width), .host(.pointerY) / .host(.height)])
    static let dateWithMonthFromZero = computed([
        .host(.year), .host(.month) - .number(1), .host(.day), .host(.seconds),
    ])
}
