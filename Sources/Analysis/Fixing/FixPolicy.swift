/// The thresholds by which a fix is kept or dropped. Counts of sensitive pixels come from random trials, and move by a few
/// in a hundred from one draw to the next. So each asks for a difference well beyond that.
enum FixPolicy {
    /// What a fix may leave of the sensitive pixels, and still count as progress.
    static let progress = Share(percent: 90)
    /// The same, to be preferred to a more natural fix, or to be worth editing many calls.
    static let clearGain = Share(percent: 80)
    /// The same, for a fix that changes how the picture looks or that must beat one that holds already.
    static let halving = Share(percent: 50)
    /// A fix that is meant to change nothing yet may add this noise.
    static let noise = Share(percent: 105)
    /// Rounding can turn many faint differences into fewer that are plain to see. Those may grow so much, and by ten more.
    static let plainGrowth = Share(percent: 110, plus: 10)
    /// Of 255: a difference of colour that is plain to see.
    static let plainDifference: Float = 8
    /// Of all pixels: those on edges, which the trials take for steady and which any fix may move.
    static let edgePixels = Share(perMille: 5)
    /// Of all pixels: what a fix that changes only spelling may move, as a compiler rounds the new form differently.
    static let respelling = Share(percent: 1)
    /// What putting calls back may lose: the lesser of a share of the best result, and one of where it began.
    static let trimmingLoss = (ofBest: Share(percent: 10, plus: 3), ofStart: Share(percent: 5))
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
