import Compare
import Diagnostics
import Media
import Perception
import Pixels
import Platform
import Reports
import SceneLoading
import SceneModel

package struct GoldenResult {
    package enum Outcome: String { case passed, updated, skipped, failed, error }

    package let test: GoldenSuite.Case
    package var outcome = Outcome.passed
    package var message = ""
    /// Where to point an annotation.
    package var place: SourcePlace
    /// Pixels on which the GPU may differ, because they are sensitive or undefined; or calls that are undefined.
    package var setAside = 0
    /// Of the GPU against the CPU.
    package var coverage: Coverage?
    package var report: String?
    /// What was drawn, if it is not what the golden shows.
    package var newPicture: String?
    package var warnings: [Diagnostic] = []
    package var seconds = 0.0
    package var renderer: Renderer?
}

extension GoldenSuite {
    /// Goldens are the CPU engine's. With a `gpu`, that must then agree with the engine as well.
    package func run(_ test: Case, gpu: Device?, updates: Bool) -> GoldenResult {
        var test = test
        if !test.hasChosenSize, let size = SceneNames.size(of: test.request.name) { test.timeline.size = size }
        var result = GoldenResult(test: test, place: SourcePlace(test.request.name))
        let start = Machine.now
        do {
            try test.request.checkCompanion(golden(of: test))
            if test.request.arithmetic == .engine, let recorded = Arithmetic.recorded(inGolden: golden(of: test)),
                recorded != .exact || !updates
            {
                test.request.arithmetic = recorded
            }
            if test.call != nil {
                try runCalls(of: test, gpu: gpu, updates: updates, into: &result)
                result.seconds = Machine.now - start
                return result
            }
            let scene = try Scene(test.request)
            result.place = SourcePlace(scene.imported.file)
            result.warnings = scene.warnings.filter { $0.severity == .warning }.map { $0.placed(at: result.place) }
            try scene.requireWholeFrame()
            if let comparison = try check(scene, test, gpu: gpu, updates: updates, into: &result) {
                let page = comparison.report(of: scene, named: test.name, at: test.timeline)
                try writePage(page.html { $0.png() }, to: report(of: test))
                result.report = report(of: test)
            } else {
                removePage(report(of: test))
            }
        } catch  where result.outcome == .failed {
            result.message += "; its report could not be written: \(Diagnostic(error))"
        } catch {
            let error = Diagnostic(error)
            let isInclude =
                test.wasFound && test.call == nil && !Files.exists(golden(of: test))
                && (includes.isInclude(test.request.name, failingWith: error) || lacksEntryPoint(test, error))
            (result.outcome, result.message) =
                isInclude ? (.skipped, "it is not a whole shader") : (.error, "\(error.message) [\(error.code)]")
            result.place = error.place ?? result.place
        }
        result.seconds = Machine.now - start
        return result
    }

    /// A library that nothing includes may fail to compile before its lack of an entry point shows.
    private func lacksEntryPoint(_ test: Case, _ error: Diagnostic) -> Bool {
        guard error.code != .outsideFolder, Path.fileExtension(of: test.request.name) != "json",
            let text = try? Files.text(test.request.name)
        else { return false }
        return !text.contains("main") && !text.contains("transition")
    }

    /// Returns what a report should show, if the case fails.
    private func check(_ scene: Scene, _ test: Case, gpu: Device?, updates: Bool, into result: inout GoldenResult)
        throws -> Comparison?
    {
        let path = golden(of: test)
        let arithmetic: Arithmetic = test.request.arithmetic
        let recorded: Arithmetic = .recorded(inGolden: path) ?? (arithmetic == .exact ? .exact : .engine)
        let stored = Result { try Picture(decoding: Files.read(path, limit: Limits.imageFileBytes), from: path) }
        var device = Device.cpu
        let frame: DrawnFrame
        do {
            frame = try DrawnFrame(scene, test, on: device)
        } catch let error as Diagnostic where error.code == .cpuUnsupported && gpu != nil && scene.hasComputePasses {
            device = gpu!
            frame = try DrawnFrame(scene, test, on: device)
            result.message = "drawn by the GPU alone: " + error.message
        }
        let (picture, renderer) = (frame.picture, frame.renderer)
        result.renderer = renderer
        removeNewPicture(of: test)
        func failKeepingPicture(_ message: String) throws {
            result.outcome = .failed
            result.message = message
            try writeNewPicture(picture, of: test)
            result.newPicture = newPicture(of: test)
        }
        if updates {
            if (try? stored.get()) != picture || recorded != arithmetic {
                try goldenFolder.write(picture.png(comment: arithmetic.goldenComment), to: path)
                (result.outcome, result.message) = (.updated, path)
            }
            if case let colours = picture.colours, colours.allSatisfy({ $0 == colours[0] }) {
                let message = "the golden \(path) is one flat colour, so it tests little"
                result.warnings.append(Diagnostic(.flatGolden, message, at: result.place, severity: .warning))
            }
        } else if !Files.exists(path) {
            try failKeepingPicture("there is no golden; --update writes \(path)")
            return nil
        } else if recorded != arithmetic {
            try failKeepingPicture(
                "the golden was drawn with \(recorded.option), not \(arithmetic.option); --update replaces it")
            return nil
        } else if case let size = try stored.get().size, size != picture.size {
            try failKeepingPicture("the golden is \(size) and the case \(picture.size); --update replaces it")
            return nil
        } else if case let judged = PixelVerdicts(picture, against: try stored.get(), tolerance: test.tolerance),
            let difference = test.difference(in: judged)
        {
            try failKeepingPicture(difference)
            return Comparison(renderer: renderer, against: .golden, screen: judged)
        }
        guard device == .cpu else { return nil }
        for resource in frame.resources { try check(resource, of: test, updates: updates, into: &result) }
        guard let gpu, result.outcome != .failed else { return nil }
        var criteria = Criteria()
        criteria.tolerance = test.tolerance
        // The golden may be another vendor's picture. A GPU that has a model is held to it in any case.
        let comparison = try EngineComparer(scene.computed(as: nil)).compare(test.timeline, on: gpu, criteria: criteria)
        result.renderer = comparison.renderer
        result.setAside = comparison.screen.counts.setAside
        result.coverage = comparison.coverage
        guard comparison.verdict == .mismatch else { return nil }
        result.outcome = .failed
        result.message = "the CPU matches the golden, but the GPU differs from it and nothing explains why"
        return comparison
    }
}

extension GoldenSuite.Case {
    /// Nil if the picture is near enough to its golden.
    fileprivate func difference(in judged: PixelVerdicts) -> String? {
        func place(_ pixel: Int) -> String {
            let (x, y) = judged.cpu.size.positionFromTop(of: pixel)
            return "at \(x),\(y)"
        }
        guard let flip else {
            return judged.worstPixel.map { worst in
                let largest: String = Double(judged.differences[worst]).fixed(0)
                return
                    "\(judged.counts[.mismatch]) pixels differ from the golden, by up to \(largest)/255 \(place(worst))"
            }
        }
        let perceived = PerceivedDifference(judged.cpu, judged.gpu)
        guard perceived.score > flip, let worst = perceived.worstPixel else { return nil }
        return "it looks different from the golden: FLIP is \(Double(perceived.score).fixed(3)) \(place(worst)), "
            + "and \(Double(flip).significant(3)) is allowed"
    }
}
