// Runs piglit's GLSL 1.10 to 1.30 fragment execution tests on the GL driver and on the engine.
// It exits 1 if the engine passes under 99% of those that the driver passes.
import CPUBackend
import Diagnostics
import Foundation
import GLBackend
import Platform
import SceneLoading
import SceneModel

/// The back end under test.
private func makeEngine() -> any Backend { CPUBackend() }

@main
struct Piglit {
    private var isVerbose = false
    private var filter: String?
    private var skipped: [String: Int] = [:]
    private var taken = 0
    private var refusals: [String] = []
    private var driverFailures: [String] = []
    private var engineFailures: [String] = []

    static func main() {
        var run = Piglit()
        var folders: [String] = []
        var arguments = CommandLine.arguments.dropFirst()
        while let argument = arguments.popFirst() {
            switch argument {
            case "--verbose": run.isVerbose = true
            case "--filter" where !arguments.isEmpty: run.filter = arguments.popFirst()
            default: folders.append(argument)
            }
        }
        guard folders.count == 1, Files.isFolder(folders[0]) else {
            print("usage: piglit FOLDER [--filter TEXT] [--verbose]")
            exit(2)
        }
        do {
            let isMet = try withGPU { driver in
                try run.walk(folders[0], driver: driver, engine: makeEngine())
                return run.report(driver: driver.renderer)
            }
            exit(isMet ? 0 : 1)
        } catch {
            print(Diagnostic(error))
            exit(2)
        }
    }

    private mutating func walk(_ folder: String, driver: any Backend, engine: any Backend) throws {
        for name in Files.names(in: folder) {
            let path = Path.join(folder, name)
            if Files.isFolder(path) { try walk(path, driver: driver, engine: engine) }
            guard name.hasSuffix(".shader_test"), filter.map({ path.contains($0) }) ?? true else { continue }
            let text = String(decoding: try Files.read(path, limit: Limits.sourceBytes), as: UTF8.self)
            do {
                run(try ShaderTest(name: name, text: text), at: path, driver: driver, engine: engine)
            } catch {
                skipped[error.reason, default: 0] += 1
            }
        }
    }

    private mutating func run(_ test: ShaderTest, at path: String, driver: any Backend, engine: any Backend) {
        taken += 1
        // Unbuffered and beforehand, so that a crash leaves the name of its test.
        if isVerbose { FileHandle.standardError.write(Data((path + "\n").utf8)) }
        do {
            let lowered = try LoweredTest(test)
            if let reason = lowered.failure(on: driver) {
                driverFailures.append("\(path): \(reason)")
            } else if let reason = lowered.failure(on: engine) {
                engineFailures.append("\(path): \(reason)")
            }
        } catch {
            refusals.append("\(path): \(Diagnostic(error))")
        }
    }

    /// Returns whether the engine meets its target.
    private func report(driver: Renderer) -> Bool {
        func list(_ title: String, _ lines: [String]) {
            if !lines.isEmpty { print(([title + ":"] + lines).joined(separator: "\n  ")) }
        }
        list("skipped", skipped.sorted { ($1.value, $0.key) < ($0.value, $1.key) }.map { "\($1) \($0)" })
        list("refused by the front end", refusals)
        list("failed by the driver", driverFailures)
        list("failed by the engine", engineFailures)
        let eligible = taken - refusals.count - driverFailures.count
        let passed = eligible - engineFailures.count
        let percent = String(format: "%.2f", 100 * Double(passed) / Double(max(1, eligible)))
        print("taken: \(taken) (\(skipped.values.reduce(0, +)) skipped)")
        print("refused by the front end: \(refusals.count)")
        print("passed by \(driver): \(eligible)")
        print("of those, passed by the engine: \(passed) (\(percent)%)")
        return eligible > 0 && 100 * passed >= 99 * eligible
    }
}
