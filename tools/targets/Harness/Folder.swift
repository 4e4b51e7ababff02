import Foundation
import Platform

/// A scratch folder that goes away with this object.
package final class Folder {
    package let path = NSTemporaryDirectory() + "/twinshade-" + UUID().uuidString

    package init(_ files: [String: String] = [:]) throws {
        try Files.createFolders(path)
        for (name, text) in files { try replace(name, with: text) }
    }

    deinit { try? FileManager.default.removeItem(atPath: path) }

    package subscript(name: String) -> String { Path.join(Path.normalized(path), name) }

    /// Saves by rename, as most editors do.
    package func replace(_ name: String, with text: String) throws { try Files.write(Array(text.utf8), to: self[name]) }

    /// Saves in place.
    package func overwrite(_ name: String, with text: String) throws {
        try text.write(toFile: self[name], atomically: false, encoding: .utf8)
    }

    package func bytes(_ name: String) throws -> [UInt8] { try Files.read(self[name], limit: .max) }

    package func text(_ name: String) throws -> String { String(decoding: try bytes(name), as: UTF8.self) }

    package func names(in name: String = "") -> [String] { Files.names(in: self[name]) }
}
