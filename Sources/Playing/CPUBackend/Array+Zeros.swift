import Glibc

extension Array where Element: BitwiseCopyable {
    /// A shorter array is quicker to fill than to fault in a page at a time.
    private static var fewestLazyBytes: Int { 1 << 20 }

    /// Every byte is zero. A long one costs time and memory only in the pages that are touched.
    init(zeros count: Int) {
        self.init(unsafeUninitializedCapacity: count) { elements, length in
            length = count
            guard let start = UnsafeMutableRawPointer(elements.baseAddress) else { return }
            let size: Int = count * MemoryLayout<Element>.stride
            let page = Int(getpagesize())
            let head: Int = -Int(bitPattern: start) & (page - 1)
            let wholePages: Int = (size - head) / page * page
            // Linux gives zeros for private pages that have been handed back.
            guard size >= Self.fewestLazyBytes, madvise(start + head, wholePages, MADV_DONTNEED) == 0 else {
                memset(start, 0, size)
                return
            }
            memset(start, 0, head)
            memset(start + head + wholePages, 0, size - head - wholePages)
        }
    }
}
