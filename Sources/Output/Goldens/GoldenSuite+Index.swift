import Diagnostics
import Platform
import Reports

extension GoldenSuite {
    /// Writes the page over all the cases, and returns its path. Unless it `isAskedFor`, a run with no failure removes it instead.
    package func writeIndex(of results: [GoldenResult], summary: String, isAskedFor: Bool) throws -> String? {
        guard isAskedFor || results.count(of: .failed) + results.count(of: .error) > 0 else {
            reportFolder.remove(index)
            return nil
        }
        let order: [GoldenResult.Outcome] = [.error, .failed, .updated, .passed, .skipped]
        let cases = order.flatMap { outcome in results.filter { $0.outcome == outcome } }.map { result in
            let test = result.test
            let stored = result.outcome == .error || result.outcome == .skipped ? nil : golden(of: test)
            let pictures = [("golden", stored), ("new", result.newPicture)].compactMap { caption, path in
                path.flatMap { try? Files.read($0, limit: Limits.imageFileBytes) }.map { (caption, $0) }
            }
            let links = [("Report", result.report), ("New picture", result.newPicture)].compactMap { text, path in
                path.map { (text, Path.escaping(Path.join(test.name, Path.name(of: $0)))) }
            }
            return SuitePage.Case(
                name: test.name, outcome: result.outcome.rawValue, message: result.message, pictures: pictures,
                links: links)
        }
        try reportFolder.write(Array(SuitePage(title: folder, summary: summary, cases: cases).html.utf8), to: index)
        return index
    }
}
