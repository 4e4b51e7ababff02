import Diagnostics
import JSON
import Messaging
import Platform
import SceneLoading
import SceneModel
import Sessions

/// An editor whose language server has linked to this window.
struct LinkedEditor {
    var canShow = false
    /// The files that it has open, each with whether it holds unsaved text.
    var files: [String: Bool] = [:]
}

extension Workbench {
    func followEditors() {
        for (name, event) in link.take() {
            switch event {
            case .joined: editors[name] = LinkedEditor()
            case .left:
                for (path, isUnsaved) in editors.removeValue(forKey: name)?.files ?? [:] where isUnsaved {
                    send(.setUnsavedText(nil, path: path))
                }
            case .message(.canShow): editors[name]?.canShow = true
            case .message(.text(let text, let path)):
                let wasUnsaved = editors[name]?.files.updateValue(text != nil, forKey: path) == true
                if wasUnsaved || text != nil { send(.setUnsavedText(text, path: path)) }
            case .message: break
            }
        }
    }

    /// Editors then show this pixel's values, in this frame.
    func tellEditors(ofClickOn pixel: SIMD2<Int>) {
        guard !editors.isEmpty, let scene = snapshot.scene else { return }
        func absolute(_ name: String) -> JSON { (Files.exists(name) ? Files.canonical(name) : name).json }
        let options = scene.request.options
        let values = scene.keyframes.applied(to: scene.parameters, at: status.time)
        var shown = scene
        shown.parameters = values
        let frame: JSON = [
            "size": snapshot.size.description, "time": status.changesOverTime ? status.time : 0,
            "set": JSON(.object(SceneCommand(shown).settings.map { ($0.name, $0.text.json) })),
            "input": JSON(.object(options.inputs.map { ($0.name, absolute($0.path)) })),
            "defines": JSON(.object(options.defines.map { ($0.key, $0.value.json) })),
            "include": options.includeFolders.map(absolute),
            "model": options.model.map(absolute), "dialect": options.dialect?.rawValue,
        ]
        link.send(
            .click(
                pixel: pixel, scene: Files.canonical(scene.imported.file), paths: scene.inputPaths.map(Files.canonical),
                settings: frame))
    }

    /// In a linked editor, best one that has the file open; or else by `$VISUAL`, `$EDITOR` or the desktop.
    func openInEditor(_ place: SourcePlace) throws {
        guard Files.exists(place.file) else { throw Diagnostic(.missingFile, "\(place.file) is not a file of its own") }
        let path = Files.canonical(place.file)
        let able = editors.filter(\.value.canShow).sorted { $0.key < $1.key }
        if let editor = able.first(where: { $0.value.files[path] != nil }) ?? able.first {
            return link.send(.show(SourcePlace(path, line: place.line)), to: editor.key)
        }
        guard let command = Machine.variable("VISUAL") ?? Machine.variable("EDITOR") else {
            return try Subprocess.detach(["xdg-open", path])
        }
        // As git reads it, the variable is a command of the shell. The file's name is only ever an argument.
        let isCode = ["code", "codium"].contains(Path.name(of: String(command.prefix { $0 != " " })))
        let words = isCode ? ["--goto", "\(path):\(place.line)"] : ["+\(place.line)", path]
        try Subprocess.detach(["sh", "-c", command + " \"$@\"", "editor"] + words)
    }
}
