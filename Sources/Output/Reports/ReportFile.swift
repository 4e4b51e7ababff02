import Diagnostics
import Platform

/// A report's `index.html`. That is also the name of most people's own pages, which must not be lost to one.
package enum ReportFile {
    /// Every report has this in its head.
    static let titleEnd: String = " · Twinshade</title>"
    private static let headBytes: Int = 8192

    package static func isAnotherPage(_ path: String) -> Bool {
        guard !Files.isSpecial(path), let head = try? Files.read(path, limit: .max, stoppingAfter: headBytes) else {
            return false
        }
        return !head.isEmpty && head.firstIndex(ofText: titleEnd) == nil
    }

    package static func refuseAnotherPage(at path: String) throws {
        guard isAnotherPage(path) else { return }
        throw Diagnostic(
            .exists, "this page is not a report, and it would be lost; choose another folder", at: SourcePlace(path))
    }
}
