/// Machine code for the straight stretches of a shader that the interpreter otherwise runs.
package struct CompiledStretches {
    /// Where loads find a buffer or a shared variable. Compiled code knows this layout.
    package struct Source {
        package let words: UnsafeRawPointer?
        /// Of a shared variable, one work group's.
        package let count: Int

        package init(words: UnsafeRawPointer?, count: Int) {
            self.words = words
            self.count = count
        }
    }

    /// Runs the stretch that starts at an instruction, on the lanes from `first` up to `end`.
    package typealias Entry =
        @convention(c) (
            _ instruction: Int32, _ first: Int, _ end: Int, _ values: UnsafeMutableRawPointer, _ mask: UnsafeRawPointer,
            _ settings: UnsafePointer<UInt32>, _ sources: UnsafeRawPointer, _ groups: UnsafePointer<Int32>?
        ) -> Void

    package let entry: Entry
    /// For each instruction: where the stretch that starts there ends, or 0.
    package let ends: UnsafePointer<Int32>
    /// By `RoundingModel.Setting`.
    package let settings: UnsafePointer<UInt32>
    package let sources: UnsafePointer<Source>
    /// For each lane, which of the batch's work groups it is in.
    package let groups: UnsafePointer<Int32>?

    package init(
        entry: Entry, ends: UnsafePointer<Int32>, settings: UnsafePointer<UInt32>, sources: UnsafePointer<Source>,
        groups: UnsafePointer<Int32>?
    ) {
        self.entry = entry
        self.ends = ends
        self.settings = settings
        self.sources = sources
        self.groups = groups
    }
}
