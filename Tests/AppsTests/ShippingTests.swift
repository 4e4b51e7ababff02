import TestSupport
import Testing
import TwinshadeKit

@Suite struct ShippingTests {
    @Test func targetsImportOnlyWhatTheArchitectureAllows() throws {
        var allowed: [String: Set<String>] = [:]
        for row in try Files.text(projectRoot + "/docs/architecture.md").lines
        where row.hasPrefix("| `") && row.count(where: { $0 == "|" }) == 4 {
            let cells = row.split(separator: "|", omittingEmptySubsequences: false)
            for target in cells[1].split(whereSeparator: { !$0.isLetter && !$0.isNumber }) {
                allowed[String(target)] = Set(cells[3].split { !$0.isLetter && !$0.isNumber }.map(String.init))
            }
        }
        func reach(_ target: String) -> Set<String> {
            var (found, next) = (Set<String>(), allowed[target] ?? [])
            while let name = next.popFirst() {
                if found.insert(name).inserted { next.formUnion(allowed[name] ?? []) }
            }
            return found
        }
        func sources(_ path: String) -> [String] {
            Files.isFolder(path)
                ? Files.names(in: path).flatMap { sources(Path.join(path, $0)) }
                : path.hasSuffix(".swift") ? [path] : []
        }
        let folders = Files.names(in: projectRoot + "/Sources").flatMap { group in
            Files.names(in: "\(projectRoot)/Sources/\(group)").map { "\(projectRoot)/Sources/\(group)/\($0)" }
        }
        #expect(Set(folders.map(Path.name) + ["Shaders"]) == Set(allowed.keys))
        for folder in folders {
            let target = Path.name(of: folder)
            let lines = try sources(folder).flatMap { try Files.text($0).lines }
            let imports = Set(
                lines.filter {
                    $0.split(separator: " ").dropLast().last == "import" && $0.contains(/^\s*(@\w+ )?import \w+$/)
                }.map { String($0.split(separator: " ").last!) })
            #expect(
                imports.subtracting(["Glibc", "Dispatch", "Synchronization"]).subtracting(reach(target)) == [],
                "\(target) may not import these")
            #expect(allowed[target]?.subtracting(imports) == [], "\(target) no longer imports these")
            guard ["GLBackend", "CPUBackend", "ShaderVM", "SceneModel"].contains(target) else { continue }
            let words = Set(lines.flatMap { $0.lowercased().split { !$0.isLetter && $0 != "-" } }.map(String.init))
            #expect(
                words.intersection(SceneNames.builtInNames + ["shadertoy", "isf", "spritekit", "glslviewer"]) == [])
        }
    }

    /// An editor that saves by renaming turns a link into a copy, which then goes stale.
    @Test(arguments: [
        "LaneJIT/Formulas.swift", "LaneJIT/Perturbation.swift", "LaneJIT/TableFunctions.swift",
        "LanesAVX2/Interpreter.swift",
    ])
    func codeThatTheTiersShareIsOneFile(path: String) {
        let engine = projectRoot + "/Sources/Engine/"
        #expect(Files.resolved(engine + path) == Files.resolved(engine + "LanesBaseline/" + Path.name(of: path)))
    }

    @Test func theLibraryLoadsRendersAndExplains() throws {
        let folder = try Folder([
            "a.frag": "uniform float k;\nvoid main() { gl_FragColor = vec4(sqrt(k), gl_FragCoord.y > 1., 0, 1); }"
        ])
        let frame = ShaderScene.Frame(width: 2, height: 2)
        #expect(try ShaderScene(folder["a.frag"], values: ["k": "1"]).render(frame)[1, 0] == [255, 255, 0, 255])
        let finding = try ShaderScene(folder["a.frag"], values: ["k": "-1"]).compare(frame).findings.first
        #expect(finding?.code == "sqrt-negative" && finding?.line == 2)
        #expect(
            #expect(throws: TwinshadeError.self) { try ShaderScene("julia").render(.init(width: 0)) }?.code
                == "bad-size")
    }

    @Test func aTimeoutEndsAJobThatDoesNotAndLeavesNothing() throws {
        let folder = try Folder()
        let outcome = try folder.twinshade(
            "render mandelbrot --set iterations=60000 --set skip_interior=false --size 4k -o a.png --timeout 0.5 --json"
        )
        #expect(
            try outcome.status == 2 && outcome.json["error"]?["code"]?.string == "timeout" && folder.names().isEmpty)
    }

    @Test func completionsAndTheManPageKnowEveryOption() throws {
        let folder = try Folder()
        try folder.replace(
            "c",
            with: folder.twinshade("generate bash").output
                + "COMP_WORDS=(twinshade record --sh); COMP_CWORD=2; _twinshade; echo ${COMPREPLY[*]}")
        #expect(try Child(["bash", "c"], in: folder).wait().output == "--shutter --shard --shading\n")
        #expect(try folder.twinshade("generate man").output.contains("\\-\\-junit FILE"))
    }
}
