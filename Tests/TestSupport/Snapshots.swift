import Glibc

/// Whether `text` is what `Tests/Fixtures/snapshots/NAME.txt` holds. If it is not, the first line that differs is
/// printed. With `TWINSHADE_UPDATE_SNAPSHOTS=1` the file is rewritten instead; read the diff before accepting it.
package func matchesSnapshot(_ text: String, named name: String) throws -> Bool {
    let path = fixture("snapshots/\(name).txt")
    if getenv("TWINSHADE_UPDATE_SNAPSHOTS").map({ String(cString: $0) }) == "1" {
        try Files.createFolders(Path.folder(of: path))
        try Files.write(Array(text.utf8), to: path)
    }
    let expected = try Files.text(path)
    if text == expected { return true }
    let wanted = expected.split(separator: "\n", omittingEmptySubsequences: false)
    let found = text.split(separator: "\n", omittingEmptySubsequences: false)
    let line = zip(wanted, found).prefix { $0 == $1 }.count
    print("\(path):\(line + 1): expected: \(wanted.dropFirst(line).first ?? "the end")")
    print("\(path):\(line + 1): found:    \(found.dropFirst(line).first ?? "the end")")
    return false
}
