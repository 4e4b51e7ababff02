import Pixels

/// Gives each fragment of a draw a number, by which a race can name it.
final class FragmentNumbers {
    private let size: PixelSize
    /// Nil if no race will be looked for.
    private var pixels: [Int32]?

    init(size: PixelSize, areNamed: Bool) {
        self.size = size
        pixels = areNamed ? [] : nil
    }

    func next(at pixel: Int) -> Int {
        pixels?.append(Int32(pixel))
        return (pixels?.count ?? 1) - 1
    }

    func name(of number: Int) -> String {
        let (x, y) = size.positionFromTop(of: Int(pixels?[number] ?? 0))
        return "a fragment of pixel \(x),\(y)"
    }
}
