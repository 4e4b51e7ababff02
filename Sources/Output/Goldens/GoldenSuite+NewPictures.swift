import Diagnostics
import Media
import Pixels
import Platform
import SceneLoading
import SceneModel

/// What a failed case drew. A comment marks the file, so that a user's own `new.png` is never lost to one.
extension GoldenSuite {
    private static let mark: String = "Drawn by a failed test."

    func writeNewPicture(_ picture: Picture, of test: Case) throws {
        let path: String = newPicture(of: test)
        try reportFolder.check(path)
        guard !Files.exists(path) || isCommented(Self.mark, in: path) else {
            throw Diagnostic(
                .exists, "this picture is not a report's, and it would be lost; move it, or choose another folder",
                at: SourcePlace(path))
        }
        let comment: String = [test.request.arithmetic.goldenComment, Self.mark].compactMap(\.self).joined(
            separator: " ")
        try reportFolder.write(picture.png(comment: comment), to: path)
    }

    func removeNewPicture(of test: Case) {
        if isCommented(Self.mark, in: newPicture(of: test)) { reportFolder.remove(newPicture(of: test)) }
    }
}
