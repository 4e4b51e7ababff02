import Diagnostics
import JSON
import Messaging
import Platform
import Workspaces

/// What passes between the editor and the windows that are open.
extension LanguageServer {
    /// Windows hear of it once the keys have rested for a moment.
    func share(_ path: String) {
        guard link?.hasPeers == true else { return }
        unshared = ((unshared?.paths ?? []).union([path]), Machine.now + 0.1)
    }

    func followWindows() {
        guard client != nil, let link else { return }
        for (window, event) in link.take() {
            switch event {
            case .joined:
                if clientCan("window", "showDocument", "support") { link.send(.canShow, to: window) }
                for path in documents.open.keys { link.send(text(at: path), to: window) }
            case .message(.click(let pixel, let scene, let paths, let frame)):
                guard var settings = try? workspace.settings.merging(frame) else { continue }
                settings.pixel = pixel
                workspace.adopt(scene: scene, paths: paths, settings: settings)
                if clientCan("workspace", "inlayHint", "refreshSupport") { ask("workspace/inlayHint/refresh", nil) }
            case .message(.show(let place)):
                let start: JSON = ["line": max(0, place.line - 1), "character": 0]
                ask(
                    "window/showDocument",
                    [
                        "uri": documents.uri(of: place.file), "takeFocus": true,
                        "selection": ["start": start, "end": start] as JSON,
                    ])
            default: break
            }
        }
        guard let (paths, due) = unshared, Machine.now >= due else { return }
        unshared = nil
        for path in paths { link.send(text(at: path)) }
    }

    /// Text that is as it was saved must not hide what another program writes to the file.
    private func text(at path: String) -> EditorLink.Message {
        let text = workspace.text(at: path).map { String(decoding: $0, as: UTF8.self) }
        return .text(text?.asPlainText == (try? Files.text(path)) ? nil : text, path: path)
    }
}
