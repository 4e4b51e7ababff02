import Diagnostics
import JSON
import Media
import Pixels
import SceneLoading
import SceneModel

/// The names in a package. Each has a suffix, so that none can be a keyword or one of SwiftUI's.
struct PackageNames {
    private let upper: String
    private let lower: String

    init(scene name: String) {
        upper = name.upperCamelCased(or: "scene")
        lower = name.lowerCamelCased(or: "scene")
    }

    var module: String { upper + "Shader" }
    var view: String { module + "View" }
    var modifier: String { module + "Modifier" }
    var parameters: String { module + "Parameters" }
    var edges: String { module + "Edges" }
    var method: String { lower + "Shader" }
    var namespace: String { lower + "_glsl" }
    var colourFunction: String { lower + "ColorEffect" }
    var layerFunction: String { lower + "LayerEffect" }
    var boundedLayerFunction: String { lower + "BoundedLayerEffect" }
}

/// A scene as a Swift package for iOS 17 and macOS 14.
struct SwiftUIPackage {
    static let stackedAsset = "stacked"
    private static let catalogue = "Pictures.xcassets"

    private let exported: ExportedScene
    private let drawable: SwiftUIScene
    private let names: PackageNames

    init(_ scene: Scene) throws {
        exported = ExportedScene(scene)
        drawable = try SwiftUIScene(scene)
        try drawable.warp?.refuseFolds(in: scene)
        names = PackageNames(scene: exported.name)
    }

    func export() throws -> SourceExport {
        var export = SourceExport()
        let folder = "Sources/\(names.module)/"
        let heading = exported.heading
        let metal = try StitchableSource(scene: drawable, names: names).text()
        export.add(folder + "\(names.module).metal", text: heading + metal)
        let hasStackedImage = try addPictures(in: folder + Self.catalogue, to: &export)
        let views = ViewSource(scene: drawable, names: names, hasStackedImage: hasStackedImage)
        export.add(folder + "\(names.module).swift", text: heading + views.text)
        export.add(folder + "Playback.swift", text: heading + PlaybackSource(scene: drawable).text)
        export.add("Package.swift", text: manifest)
        export.warnings += warnings
        return export
    }

    private var warnings: [Diagnostic] {
        let reads: [Read] = drawable.passes.flatMap(\.usedReads).map(\.read)
        let mipmapped: [String] = reads.filter { $0.sampling.filter == .mipmap }.map(\.source.name).uniqued
        var warnings: [Diagnostic] = mipmapped.map { name in
            let message: String = "SwiftUI has no mipmaps, so '\(name)' is always read at its full size"
            return exported.warning(message, at: exported.scene.graph.graph.input(name)?.place)
        }
        if let pass = drawable.warp?.pass {
            let message: String =
                "each pixel searches the grid of pass '\(pass.name)' for its triangle; "
                + "if the grid folds with other values, or is a spiral ribbon, it may find a hidden one or none"
            warnings.append(exported.warning(message, at: pass.place))
        }
        return warnings
    }

    /// Returns whether the last has transparency, and so has been added a second time, stacked.
    private func addPictures(in catalogue: String, to export: inout SourceExport) throws -> Bool {
        let pictures = try exported.firstPictures(of: drawable.pictures, warnings: &export.warnings)
        var last: Picture?
        for (index, (input, picture)) in zip(drawable.pictures, pictures).enumerated() {
            if case .floats = picture.texels {
                export.warnings.append(exported.warning("input '\(input.name)' is cut to 8 bits", at: input.place))
            }
            let upright = input.isUpright ? picture : picture.flipped
            addAsset(upright, named: "picture\(index)", in: catalogue, to: &export)
            last = upright
        }
        guard let last, case let bytes = last.bytes, bytes != last.opaque.bytes else { return false }
        // SwiftUI premultiplies as it loads, which would ruin noise in four channels, and change filtered edges.
        let alphas = bytes.indices.map { $0 % 4 == 3 ? 255 : bytes[$0 | 3] }
        let stacked = Picture(size: PixelSize(last.size.width, 2 * last.size.height), bytes: alphas + last.opaque.bytes)
        addAsset(stacked, named: Self.stackedAsset, in: catalogue, to: &export)
        return true
    }

    /// SwiftUI finds an image by name only in an asset catalogue.
    private func addAsset(_ picture: Picture, named name: String, in catalogue: String, to export: inout SourceExport) {
        let folder = "\(catalogue)/\(name).imageset/"
        let info: JSON = ["author": "xcode", "version": 1]
        let images: [JSON] = [["filename": "picture.png", "idiom": "universal"]]
        export.add(catalogue + "/Contents.json", text: (["info": info] as JSON).text())
        export.add(folder + "Contents.json", text: (["images": images, "info": info] as JSON).text())
        export.add(folder + "picture.png", bytes: picture.png())
    }

    private var manifest: String {
        let resources = ["\(names.module).metal"] + (drawable.pictures.isEmpty ? [] : [Self.catalogue])
        return "// swift-tools-version: 5.9\nimport PackageDescription\n\n" + """
            // Build it with Xcode or xcodebuild, which compile the Metal into the module's bundle.
            let package = Package(
                name: "\(names.module)",
                platforms: [.iOS(.v17), .macOS(.v14)],
                products: [.library(name: "\(names.module)", targets: ["\(names.module)"])],
                targets: [.target(name: "\(names.module)", resources: [\(resources.map { ".process(\"\($0)\")" }.joined(separator: ", "))])]
            )
            """
    }
}
