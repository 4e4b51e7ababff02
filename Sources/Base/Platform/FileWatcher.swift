import Diagnostics
import Dispatch
import Glibc
import Synchronization

/// Reports changes to a set of files, by inotify, or by polling when the kernel has no inotify to spare.
///
/// It watches folders rather than files: a save by rename replaces the file, and a missing one cannot be watched.
package final class FileWatcher: Sendable {
    private struct State {
        /// For each watched folder, the names in it that matter.
        var names: [Int32: Set<String>] = [:]
        var stamps: [String: Files.Stamp?] = [:]
        var hasChanged = false
        var generation = 0
        var warning: Diagnostic?
    }

    /// Negative if there is no inotify instance.
    private let descriptor: Int32
    private let state = Mutex(State())
    private let queue = DispatchQueue(label: "file-watcher")
    private nonisolated(unsafe) let source: (any DispatchSourceRead)?
    private nonisolated(unsafe) let timer: any DispatchSourceTimer
    private let wake: @Sendable () -> Void

    /// `wake` is called on another thread whenever `takeChange` has something new to say.
    package init(wake: @escaping @Sendable () -> Void) throws {
        let descriptor = inotify_init1(Int32(IN_NONBLOCK | IN_CLOEXEC))
        let warning = descriptor < 0 ? Self.warningForErrno() : nil
        self.descriptor = descriptor
        self.wake = wake
        source = descriptor < 0 ? nil : DispatchSource.makeReadSource(fileDescriptor: descriptor, queue: queue)
        timer = DispatchSource.makeTimerSource(queue: queue)
        state.withLock { $0.warning = warning }
        source?.setEventHandler { [weak self] in self?.readEvents() }
        source?.setCancelHandler { close(descriptor) }
        source?.activate()
        timer.setEventHandler { [weak self] in self?.poll() }
        timer.activate()
    }

    deinit {
        source?.cancel()
        timer.cancel()
    }

    /// Why some of the files are followed by polling alone, if any are.
    package var warning: Diagnostic? { state.withLock { $0.warning } }

    private static func warningForErrno() -> Diagnostic {
        let cause =
            switch errno {
            case EMFILE: "inotify has no instance left; raise fs.inotify.max_user_instances"
            case ENOSPC: "inotify has no watch left; raise fs.inotify.max_user_watches"
            default: "inotify failed: \(Files.reason)"
            }
        return Diagnostic(.cannotWatch, "polling for saves, as \(cause)", severity: .warning)
    }

    /// Even a working inotify says nothing when a folder further up is replaced, or when another machine writes to a
    /// network share.
    private func poll() {
        let known = state.withLock { $0.stamps }
        guard known.contains(where: { Files.stamp($0.key) != $0.value }) else { return }
        // A file that is in the middle of a save has changed too, so give the save time to end. With inotify its event
        // then renews the stamps.
        queue.asyncAfter(deadline: .now() + (warning == nil ? 0.5 : 0.1)) { [self] in
            if state.withLock({ $0.stamps }) == known { announce() }
        }
    }

    /// Replaces the watched set. Each file comes with the stamp it had when it was read, or nil if it was missing,
    /// so that a save between that read and this call is not lost.
    package func watch(_ files: [String: Files.Stamp?]) {
        state.withLock { state in
            state.stamps = files
            if descriptor >= 0 { renewWatches(in: &state) }
        }
        let seconds = warning == nil ? 2 : 0.25
        timer.schedule(deadline: .now() + seconds, repeating: seconds)
        if files.contains(where: { Files.stamp($0.key) != $0.value }) { announce() }
    }

    private func renewWatches(in state: inout State) {
        let events = IN_CLOSE_WRITE | IN_MOVED_TO | IN_MOVED_FROM | IN_CREATE | IN_DELETE | IN_ATTRIB | IN_MOVE_SELF
        var names: [Int32: Set<String>] = [:]
        state.warning = nil
        for var path in state.stamps.keys + state.stamps.keys.compactMap(Files.resolved) {
            // Where a folder on the way is missing too, wait for the first missing one to appear.
            while case let folder = Path.folder(of: path), !folder.isEmpty, !Files.isFolder(folder) {
                path = folder
            }
            let folder = Path.folder(of: path)
            let watch = inotify_add_watch(descriptor, (folder.isEmpty ? "." : folder).systemText, UInt32(events))
            if watch >= 0 {
                names[watch, default: []].insert(Path.name(of: path))
            } else if errno != ENOENT {
                state.warning = Self.warningForErrno()
            }
        }
        for old in state.names.keys where names[old] == nil { inotify_rm_watch(descriptor, old) }
        state.names = names
    }

    /// Whether a watched file has changed since the last call.
    package func takeChange() -> Bool { state.withLock { exchange(&$0.hasChanged, with: false) } }

    private func announce() {
        state.withLock {
            $0.hasChanged = true
            $0.generation += 1
            $0.stamps = [:]
        }
        wake()
    }

    /// All that wait in an inotify instance that does not block.
    package static func events(from descriptor: Int32) -> [(watch: Int32, mask: UInt32, name: String)] {
        var events: [(watch: Int32, mask: UInt32, name: String)] = []
        withUnsafeTemporaryAllocation(byteCount: 1 << 16, alignment: 8) { buffer in
            while case let count = read(descriptor, buffer.baseAddress, buffer.count), count > 0 {
                var offset = 0
                while offset < count {
                    let event = buffer.loadUnaligned(fromByteOffset: offset, as: inotify_event.self)
                    offset += MemoryLayout<inotify_event>.size + Int(event.len)
                    let name = String(systemBytes: buffer[offset - Int(event.len)..<offset].prefix { $0 != 0 })
                    events.append((event.wd, event.mask, name))
                }
            }
        }
        return events
    }

    private func readEvents() {
        var seen: UInt32 = 0
        for (watch, mask, name) in Self.events(from: descriptor) {
            let names = state.withLock { $0.names[watch] }
            // An event with no name is about the folder itself, or says that the queue overflowed.
            if name.isEmpty ? names != nil || watch < 0 : names?.contains(name) == true { seen |= mask }
        }
        if seen & UInt32(IN_CLOSE_WRITE | IN_MOVED_TO | IN_Q_OVERFLOW) != 0 { return announce() }
        guard seen != 0 else { return }
        // A creation or deletion is usually the first half of a save. Speak only if the second half never comes.
        let generation = state.withLock { $0.generation }
        queue.asyncAfter(deadline: .now() + .milliseconds(100)) { [weak self] in
            if self?.state.withLock({ $0.generation }) == generation { self?.announce() }
        }
    }
}
