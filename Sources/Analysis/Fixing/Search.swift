/// Picks one option from each of several lists, so that all the picks hold together.
///
/// It tries the first of every list at once, and halves a group that fails. A list whose option fails alone goes on to its
/// next. So if nothing fails, any number of lists take one try.
struct Search<Option> {
    /// For each list.
    private(set) var picks: [Option?]
    /// For each list, why its options failed, in their order.
    private(set) var objections: [[String]]

    /// `objection` is given all the picks so far with those being tried. Its last answer of nil is for the final picks.
    init(_ lists: [[Option]], objection: ([Option]) throws -> String?) rethrows {
        picks = lists.map { _ in nil }
        objections = lists.map { _ in [] }
        for rank in 0..<(lists.map(\.count).max() ?? 0) {
            let waiting: [Int] = lists.indices.filter { picks[$0] == nil && rank < lists[$0].count }
            try settle(waiting.map { ($0, lists[$0][rank]) }[...], knowing: nil, objection)
        }
    }

    var picked: [Option] { picks.compactMap(\.self) }

    /// Returns whether the whole group held. `known` is an objection that it is sure to meet.
    @discardableResult
    private mutating func settle(
        _ group: ArraySlice<(list: Int, option: Option)>, knowing known: String?,
        _ objection: ([Option]) throws -> String?
    ) rethrows -> Bool {
        guard !group.isEmpty else { return false }
        var tried: [Option?] = picks
        for (list, option) in group { tried[list] = option }
        guard let reason = try known ?? objection(tried.compactMap(\.self)) else {
            picks = tried
            return true
        }
        if group.count == 1 {
            objections[group[group.startIndex].list].append(reason)
        } else {
            let firstHolds: Bool = try settle(group.prefix(group.count / 2), knowing: nil, objection)
            try settle(group.dropFirst(group.count / 2), knowing: firstHolds ? reason : nil, objection)
        }
        return false
    }
}
