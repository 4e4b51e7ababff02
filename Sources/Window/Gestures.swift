import Glibc
import Numbers
import Pixels
import SceneModel

/// Turns pointer movements into parameter changes. Positions run from (0, 0) at the top left to (1, 1),
/// so that neither the window's size nor its pixel density enters.
extension Player {
    package func drag(by change: SIMD2<Double>, size: PixelSize) {
        moveDeepView(by: -change, size: size)
        for case .panZoom(let zoom, let offset) in graph.gestures {
            set(offset, vector(offset) - change / parameters[zoom]![0])
        }
    }

    package func rightDrag(by change: SIMD2<Double>) {
        for case .rightDrag(let name) in graph.gestures { set(name, vector(name) + change) }
    }

    /// The point of the scene under `position` stays there.
    package func zoom(by factor: Double, about position: SIMD2<Double>, size: PixelSize) {
        moveDeepView(by: position - 0.5, size: size)
        for case .deepPanZoom(let zoom, _, _, _) in graph.gestures {
            parameters[zoom] = graph.graph.parameter(zoom)!.clamped(decimal(zoom).scaled(by: factor).packed)
        }
        moveDeepView(by: 0.5 - position, size: size)
        for case .panZoom(let zoom, let offset) in graph.gestures {
            let old = parameters[zoom]![0]
            let new = graph.graph.parameter(zoom)!.clamped([old * factor])[0]
            guard old != 0, new != 0 else { continue }
            parameters[zoom] = [new]
            set(offset, vector(offset) + position / old - position / new)
        }
    }

    /// Returns whether the scene asks to be played again from the start.
    package func click(at position: SIMD2<Double>, size: PixelSize) -> Bool {
        for case .clickProvider(let buffer) in graph.gestures {
            providers[buffer]?.click(
                at: SIMD2(position.x * Double(size.width), (1 - position.y) * Double(size.height)), size: size)
        }
        var replays = false
        for case .clickEdge(let name) in graph.gestures {
            var point = SIMD2(2 * position.x - 1, 1 - 2 * position.y)
            let axis = abs(point.x) > abs(point.y) ? 0 : 1
            point[axis] = point[axis] < 0 ? -1 : 1
            set(name, point)
            replays = true
        }
        return replays
    }

    /// `direction` has y up, and any length but zero.
    package func tilt(toward direction: SIMD2<Double>) {
        for case .tilt(let name) in graph.gestures {
            set(name, direction / hypot(direction.x, direction.y) * hypot(vector(name).x, vector(name).y))
        }
    }

    /// The move is rounded to a millionth of the view. The centre keeps every digit that it has.
    private func moveDeepView(by change: SIMD2<Double>, size: PixelSize) {
        for case .deepPanZoom(let zoom, let x, let y, let height) in graph.gestures where parameters[zoom]![0] > 0 {
            let logarithm = -decimal(zoom).log10
            for (name, share) in [(x, change.x * Double(size.width) / Double(size.height)), (y, change.y)] {
                let move = LongDecimal(share * height, timesExp10: logarithm).rounded(toPlace: Int(logarithm) - 7)
                parameters[name] = (decimal(name) + move).packed
            }
        }
    }

    private func decimal(_ name: String) -> LongDecimal { LongDecimal(packed: parameters[name]!)! }

    private func vector(_ name: String) -> SIMD2<Double> { SIMD2(parameters[name]!) }

    private func set(_ name: String, _ value: SIMD2<Double>) {
        guard value.x.isFinite, value.y.isFinite else { return }
        parameters[name] = graph.graph.parameter(name)!.clamped([value.x, value.y])
    }
}
