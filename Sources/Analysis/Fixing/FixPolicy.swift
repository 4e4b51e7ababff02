/// The thresholds by which a fix is kept or dropped. Counts of sensitive pixels come from random trials, and move by a few
/// in a hundred from one draw to the next. So each asks for a difference well beyond that.
enum FixPolicy {
    /// What one more edit may leave of the pixels that differ between drivers, and still count as progress.
    static let progress = Share(percent: 85)
    /// The same for all the edits together, to be worth their lines.
    static let clearGain = Share(percent: 60)
    static let halving = Share(percent: 50)
    /// Of all pixels: so many may differ between two pictures that agree.
    static let agreement = Share(percent: 1)
    /// Of 255: a difference of colour that is plain to see.
    static let plainDifference: Float = 8
    /// Of all pixels: those on edges, which any edit may move by leading a compiler to round otherwise.
    static let edgePixels = Share(perMille: 4, plus: 1)
    /// Of all pixels: what a filter or a sine that is written out may move, since its last bits may be others.
    static let writtenOut = Share(perMille: 8, plus: 1)
    /// What a shorter or quicker form may lose against the best.
    static let trimmingLoss = Share(percent: 110, plus: 20)
}

/// A part of a count, and a few more.
struct Share {
    private let perMille: Int
    private let extra: Int

    init(perMille: Int, plus extra: Int = 0) {
        self.perMille = perMille
        self.extra = extra
    }

    init(percent: Int, plus extra: Int = 0) { self.init(perMille: 10 * percent, plus: extra) }

    func of(_ count: Int) -> Int { count * perMille / 1000 + extra }
}
