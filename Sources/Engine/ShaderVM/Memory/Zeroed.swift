import Glibc

/// Zeros that cost memory only in the pages that are touched.
final class Zeroed<Element: BitwiseCopyable> {
    let start: UnsafeMutablePointer<Element>
    let count: Int

    init(count: Int) {
        self.count = count
        start = calloc(max(1, count), MemoryLayout<Element>.stride).bindMemory(to: Element.self, capacity: count)
    }

    deinit { free(start) }
}
