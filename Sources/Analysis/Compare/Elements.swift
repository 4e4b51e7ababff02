import CPUBackend
import SceneModel

/// Reads the words of a buffer or an image as the numbers that a shader means by them.
struct Elements {
    /// One number. In an image, one channel.
    struct Element: Hashable {
        let word: Int
        let scalar: ValueType.Scalar

        var words: Range<Int> { word..<word + scalar.bytes / 4 }

        func value(in words: [UInt32]) -> Double {
            guard scalar == .double, word + 1 < words.count else { return scalar.value(of: words[word]) }
            return Double(bitPattern: UInt64(words[word + 1]) << 32 | UInt64(words[word]))
        }
    }

    let name: String
    /// Nil for a buffer.
    let image: ImageLayout?
    private let shape: MemoryShape?

    init(_ resource: ResourceID, of job: any Job, image: ImageLayout?) {
        name = job.command.names[resource] ?? ""
        self.image = image
        shape = job.shaders.blocks.first { $0.isWritten && job.command.buffers[$0.name] == resource }?.shape
    }

    /// Those whose bits differ, in order. Padding is taken for integers.
    func differing(_ a: [UInt32], _ b: [UInt32]) -> [Element] {
        let plain: ValueType.Scalar = image?.format.scalar ?? .uint
        var found: [Element] = []
        for word in a.indices where a[word] != b[word] && found.last?.words.contains(word) != true {
            let (scalar, start) = shape?.scalar(at: 4 * word) ?? (plain, 4 * word)
            found.append(Element(word: start / 4, scalar: scalar))
        }
        return found
    }

    /// The floats and doubles that are NaN, in order.
    func nans(in words: [UInt32]) -> [Element] {
        // A float's exponent has eight bits set in a NaN, and so has the upper word of a double's.
        let exponent: UInt32 = 0x7F80_0000
        return words.indices.compactMap { word in
            guard words[word] & exponent == exponent, let (scalar, start) = shape?.scalar(at: 4 * word) else {
                return nil
            }
            let element = Element(word: start / 4, scalar: scalar)
            return scalar.isReal && element.words.last == word && element.value(in: words).isNaN ? element : nil
        }
    }

    /// Infinite unless both are numbers, or neither is.
    func distance(at element: Element, _ a: [UInt32], _ b: [UInt32]) -> Double {
        let (p, q) = (element.value(in: a), element.value(in: b))
        return p == q || (p.isNaN && q.isNaN) ? 0 : (p - q).isNaN ? .infinity : abs(p - q)
    }

    /// The distance that still counts as equal. `tolerance` is that of colours, in 255ths.
    func slack(at element: Element, _ a: [UInt32], _ b: [UInt32], tolerance: Float) -> Double {
        let size = max(abs(element.value(in: a)), abs(element.value(in: b)))
        guard element.scalar.isReal, size.isFinite else { return 0 }
        if image != nil { return (Double(tolerance) + 0x1p-9) / 255 * max(1, size) }
        // A GPU may flush subnormals.
        return element.scalar == .double ? 0x1p-20 * size : max(0x1p-12 * size, 0x1p-126)
    }

    func name(of element: Element) -> String {
        if let image {
            return image.name(ofTexel: element.word / 4, in: name) + [".r", ".g", ".b", ".a"][element.word % 4]
        }
        let path = shape?.scalar(at: 4 * element.word) == nil ? "" : shape?.path(to: 4 * element.word) ?? ""
        return path.isEmpty ? "byte \(4 * element.word)" : String(path.dropFirst())
    }

    /// What a check counts: texels, or the words of a buffer.
    func count(_ elements: [Element]) -> Int {
        image == nil ? elements.reduce(0) { $0 + $1.words.count } : Set(elements.map { $0.word / 4 }).count
    }
}
