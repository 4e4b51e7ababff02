// swift-tools-version: 6.2
// A project that checks its own shader with TwinshadeKit. Yours would name Twinshade by its git URL and a tag.
import PackageDescription

let package = Package(
    name: "Example",
    dependencies: [.package(name: "twinshade", path: "../..")],
    targets: [
        .testTarget(
            name: "ShaderTests", dependencies: [.product(name: "TwinshadeKit", package: "twinshade")],
            exclude: ["glow.frag"])
    ]
)
