extension Picture {
    /// The same texels at the same places from the bottom left, cut or padded with zeros.
    package func cropped(to newSize: PixelSize) -> Picture {
        let old = colours
        var new = [Colour](repeating: .zero, count: newSize.count * layers)
        let width = min(size.width, newSize.width)
        for layer in 0..<layers {
            for y in 0..<min(size.height, newSize.height) {
                let from = layer * size.count + y * size.width
                let to = layer * newSize.count + y * newSize.width
                new.replaceSubrange(to..<to + width, with: old[from..<from + width])
            }
        }
        return Picture(size: newSize, layers: layers, colours: new)
    }

    /// Pictures of one size from left to right, in 8 bits, with a transparent gap between them.
    package init(sideBySide panels: [Picture], gap: Int) {
        let panel = panels[0].size
        let sources = panels.map(\.bytes)
        var bytes: [UInt8] = []
        for y in 0..<panel.height {
            for (index, source) in sources.enumerated() {
                if index > 0 { bytes += repeatElement(0, count: 4 * gap) }
                bytes += source[4 * y * panel.width..<4 * (y + 1) * panel.width]
            }
        }
        self.init(size: PixelSize((panel.width + gap) * panels.count - gap, panel.height), bytes: bytes)
    }

    /// In 8 bits, with alpha dropped.
    package var opaque: Picture {
        var bytes = bytes
        for alpha in stride(from: 3, to: bytes.count, by: 4) { bytes[alpha] = 255 }
        return Picture(size: size, layers: layers, bytes: bytes)
    }

    package func layer(_ index: Int) -> Picture {
        guard layers > 1 else { return self }
        switch texels {
        case .bytes(let bytes):
            return Picture(size: size, bytes: Array(bytes[4 * index * size.count..<4 * (index + 1) * size.count]))
        case .floats(let colours):
            return Picture(size: size, colours: Array(colours[index * size.count..<(index + 1) * size.count]))
        }
    }

    /// Pictures of one size as the layers of one.
    package init(layers: [Picture]) {
        if layers.allSatisfy({ if case .bytes = $0.texels { true } else { false } }) {
            self.init(size: layers[0].size, layers: layers.count, bytes: layers.flatMap(\.bytes))
        } else {
            self.init(size: layers[0].size, layers: layers.count, colours: layers.flatMap(\.colours))
        }
    }
}
