// swift-tools-version: 6.2
import Foundation
import PackageDescription

/// Per-pixel code is unusable without the optimiser, so these targets get it in debug builds too.
let hot: [SwiftSetting] = [
    .unsafeFlags([
        "-O", "-whole-module-optimization", "-num-threads", "2", "-disable-batch-mode",
        "-enforce-exclusivity=unchecked",
    ])
]

/// The interpreter's loops vectorise only without overflow checks.
let lanes: [SwiftSetting] = hot + [.unsafeFlags(["-Ounchecked"])]
#if arch(x86_64)
    let avx2: [SwiftSetting] = [.unsafeFlags(["-Xcc", "-march=x86-64-v3"])]
#else
    let avx2: [SwiftSetting] = []
#endif

func isInstalled(archive name: String) -> Bool {
    let folders = ["/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"]
    return folders.contains { FileManager.default.fileExists(atPath: "\($0)/lib\(name).a") }
}

/// Debian ships glslang as static archives whose pkg-config files are incomplete. OGLCompiler ended with glslang 13.
let glslangLibraries = [
    "glslang", "MachineIndependent", "OSDependent", "OGLCompiler", "GenericCodeGen", "SPIRV",
    "glslang-default-resource-limits", "SPIRV-Tools-opt", "SPIRV-Tools", "stdc++",
].filter { $0 != "OGLCompiler" || isInstalled(archive: $0) }

let codecLibraries = [
    "deflate", "exif", "jpeg", "lcms2", "spng", "turbojpeg", "webp", "webpdemux", "z", "OpenEXR", "Iex", "Imath",
    "stdc++",
]

let package = Package(
    name: "Twinshade",
    products: [
        .executable(name: "twinshade", targets: ["TwinshadeCLI"]),
        .library(name: "TwinshadeKit", targets: ["TwinshadeKit"]),
    ],
    targets: [
        .target(name: "CGL", linkerSettings: ["GL", "EGL", "GLEW"].map { .linkedLibrary($0) }),
        .target(name: "CGlslang", linkerSettings: glslangLibraries.map { .linkedLibrary($0) }),
        .systemLibrary(name: "CGLFW"),
        .target(
            name: "CCodecs",
            // OpenEXR's headers include each other, and Imath's, without their folders.
            cxxSettings: [.unsafeFlags(["-isystem", "/usr/include/OpenEXR", "-isystem", "/usr/include/Imath"])],
            linkerSettings: codecLibraries.map { .linkedLibrary($0) }),

        .target(name: "Diagnostics"),
        .target(name: "Platform", dependencies: ["Diagnostics"], swiftSettings: hot),
        .target(name: "JSON", dependencies: ["Diagnostics"], swiftSettings: hot),
        .target(name: "Pixels", dependencies: ["Diagnostics"], swiftSettings: hot),
        .target(name: "Numbers"),
        .target(name: "SceneModel", dependencies: ["Diagnostics", "Numbers", "Pixels"]),
        .target(name: "CChipmunk", linkerSettings: [.linkedLibrary("chipmunk")]),
        .systemLibrary(name: "CMPFR"),
        .target(name: "Providers", dependencies: ["CChipmunk", "CMPFR", "JSON", "SceneModel"], swiftSettings: hot),
        .target(name: "Shaders", path: "Shaders", swiftSettings: hot, plugins: ["EmbedShaders"]),
        .target(name: "ShaderCompiler", dependencies: ["CGlslang", "Diagnostics", "SceneModel"]),
        .target(
            name: "Dialects",
            dependencies: ["Diagnostics", "JSON", "Pixels", "Platform", "Providers", "SceneModel", "ShaderCompiler"]
        ),
        .target(name: "GLBackend", dependencies: ["CGL", "Diagnostics", "Pixels", "SceneModel"]),
        .target(name: "CLanes"),
        .target(name: "LaneCode", swiftSettings: hot),
        .target(name: "LanesBaseline", dependencies: ["LaneCode"], swiftSettings: lanes),
        .target(name: "LanesAVX2", dependencies: ["LaneCode"], swiftSettings: lanes + avx2),
        .target(
            name: "ShaderVM", dependencies: ["CLanes", "LaneCode", "LanesBaseline", "LanesAVX2", "ShaderCompiler"],
            swiftSettings: hot),
        .target(name: "CPUBackend", dependencies: ["Platform", "SceneModel", "ShaderVM"], swiftSettings: hot),
        .target(name: "References", dependencies: ["CMPFR", "Numbers", "Pixels", "Platform"], swiftSettings: hot),
        .target(
            name: "Compare", dependencies: ["CPUBackend", "Diagnostics", "JSON", "Pixels", "Platform", "SceneModel"],
            swiftSettings: hot),
        .target(name: "Media", dependencies: ["CCodecs", "Diagnostics", "Pixels", "Platform"], swiftSettings: hot),
        .target(
            name: "TwinshadeKit",
            dependencies: [
                "Compare", "Diagnostics", "Dialects", "GLBackend", "JSON", "Media", "Pixels", "Platform", "References",
                "SceneModel", "ShaderCompiler", "Shaders",
            ]),
        .target(name: "CImGui", linkerSettings: ["imgui", "stb", "glfw", "stdc++"].map { .linkedLibrary($0) }),
        .target(name: "Window", dependencies: ["CGLFW", "CImGui", "TwinshadeKit"]),
        .executableTarget(name: "TwinshadeCLI", dependencies: ["TwinshadeKit", "Window"]),

        .executableTarget(name: "embed", path: "tools/embed"),
        .plugin(name: "EmbedShaders", capability: .buildTool(), dependencies: ["embed"], path: "tools/EmbedShaders"),

        .systemLibrary(name: "CX11", path: "tools/CX11"),
        .target(name: "Harness", dependencies: ["CX11", "Pixels", "Platform"], path: "tools/Harness"),
        .executableTarget(
            name: "benchmarks", dependencies: ["Harness", "JSON", "Media"], path: "tools/benchmarks",
            exclude: ["shaders"]),
        .executableTarget(name: "piglit", dependencies: ["TwinshadeKit"], path: "tools/piglit"),

        .testTarget(
            name: "TwinshadeTests", dependencies: ["Harness", "TwinshadeCLI", "TwinshadeKit", "Window"],
            exclude: ["Fixtures"]),
    ],
    cxxLanguageStandard: .cxx17
)
