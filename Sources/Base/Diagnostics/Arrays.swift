extension Array where Element: Hashable {
    /// Each once, in the order of its first appearance.
    package var uniqued: [Element] {
        var seen: Set<Element> = []
        return filter { seen.insert($0).inserted }
    }
}

extension Array {
    /// How many elements at the start satisfy a test that holds for no element after one that fails it.
    @inlinable package func sortedPrefixLength(while holds: (Element) -> Bool) -> Int {
        var low = 0
        var high = count
        while low < high {
            let middle = (low + high) / 2
            if holds(self[middle]) { low = middle + 1 } else { high = middle }
        }
        return low
    }
}
