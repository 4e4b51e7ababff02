/// The public Swift of a package: its parameters, its view and its modifier.
struct ViewSource {
    let scene: SwiftUIScene
    let names: PackageNames
    /// Whether the default for `image:` is the stacked asset, which keeps the colours of transparent texels.
    let hasStackedImage: Bool

    var text: String {
        let sections: [String?] = [
            "import SwiftUI", parameters, scene.hasView ? view : nil, scene.hasModifier ? modifier : nil, shader,
        ]
        return (sections.compactMap(\.self) + scene.parameters.compactMap(track)).joined(separator: "\n\n")
    }

    private var parameters: String {
        // Keyframes override a parameter, so a property would do nothing.
        let properties = scene.parameters.filter { $0.track == nil }.map(SwiftProperty.init)
        let list = properties.map { "\n    \($0.name): \($0.typeName) = \($0.defaultValue)" }.joined(separator: ",")
        let assignments = properties.map { "    self.\($0.name) = \($0.name)\n" }.joined()
        let initializer = properties.isEmpty ? "public init() {}" : "public init(\(list)\n) {\n\(assignments)}"
        return """
            /// What can be tuned. The shader sees each value clamped to its range.
            public struct \(names.parameters): Equatable, Sendable {
            \((properties.map(\.declarations) + [initializer]).joined(separator: "\n\n").indented())
            }
            """
    }

    private func signature(takesImage: Bool) -> String {
        "_ parameters: \(names.parameters) = .init(), \(takesImage ? "image: Image? = nil, " : "")time: Double? = nil"
    }

    private func members(takesImage: Bool) -> String {
        let stored =
            [("parameters", names.parameters)] + (takesImage ? [("image", "Image?")] : []) + [("time", "Double?")]
        let picture =
            takesImage
            ? "\n/// `image` is the input '\(scene.pictures.last!.name.asComment)'; nil gives the scene's own picture."
            : ""
        return """
            \(stored.map { "private let \($0): \($1)" }.joined(separator: "\n"))

            /// With a `time` in seconds it shows that moment. Without one, it plays from when it first appears.\(picture)
            public init(\(signature(takesImage: takesImage))) {
            \(stored.map { name, _ in "    self.\(name) = \(name)" }.joined(separator: "\n"))
            }
            """.indented()
    }

    private func call(_ function: String, takesImage: Bool) -> String {
        let asset = hasStackedImage ? SwiftUIPackage.stackedAsset : "picture\(scene.pictures.count - 1)"
        let stacked = hasStackedImage ? "image == nil ? 1.0 : 0.0" : "0.0"
        let images = takesImage ? ".float(\(stacked)), .image(image ?? Image(\"\(asset)\", bundle: .module))" : ""
        return "makeShader(\"\(function)\", parameters, ending: [\(images)], at: moment)"
    }

    private var view: String {
        let takesImage = scene.pictures.count == 1
        return """
            /// Fills the space that it is given.
            public struct \(names.view): View {
            \(members(takesImage: takesImage))

                public var body: some View {
                    Playback(time: time) { moment in
                        let shader = \(call(names.colourFunction, takesImage: takesImage))
                        return Rectangle().visualEffect { effect, geometry in
                            effect.colorEffect(shader.sized(geometry.size))
                        }
                    }
                }
            }
            """
    }

    private var modifier: String {
        let takesImage = scene.pictures.count == 2
        let summary =
            "/// Draws the shader in place of a view, which is its input '\(scene.pictures[0].name.asComment)'."
        return """
            \(summary)
            public struct \(names.modifier): ViewModifier {
            \(members(takesImage: takesImage))

                /// The scene's own picture, to try the modifier on.
                public static var sample: Image { Image("picture0", bundle: .module) }

                public func body(content: Content) -> some View {
                    Playback(time: time) { moment in
                        let shader = \(call(names.layerFunction, takesImage: takesImage))
                        return content.visualEffect { effect, geometry in
                            // The shader may read any part of the view.
                            effect.layerEffect(shader.sized(geometry.size), maxSampleOffset: geometry.size)
                        }
                    }
                }
            }

            extension View {
                \(summary)
                @MainActor public func \(names.method)(\(signature(takesImage: takesImage))) -> some View {
                    modifier(\(names.modifier)(parameters, \(takesImage ? "image: image, " : "")time: time))
                }
            }
            """
    }

    private var shader: String {
        let arguments =
            [".float(moment.environment.displayScale)"] + scene.hostArguments.map(PlaybackSource.expression)
            + scene.parameters.map { SwiftProperty(argument: $0).shaderArgument }
        return """
            /// With every argument but the size, in the order of the Metal function's.
            private func makeShader(_ name: String, _ parameters: \(names.parameters), ending: [Shader.Argument], at moment: Moment) -> Shader {
                var arguments: [Shader.Argument] = []
            \(arguments.map { "    arguments.append(\($0))" }.joined(separator: "\n"))
                return Shader(function: ShaderFunction(library: .bundle(.module), name: name), arguments: arguments + ending)
            }
            """
    }

    /// As text, because the type checker is slow on a long array literal.
    private func track(of argument: ParameterArgument) -> String? {
        guard let track = argument.track else { return nil }
        let rows = track.values.map { $0.map(\.description).joined(separator: " ") }.joined(separator: "\n")
        return """
            private let \(argument.swiftName)Track = Track(
                start: \(track.start), rate: \(SampledTrack.rate),
                rows: \"""
            \(rows.indented(2))
                    \""")
            """
    }
}
