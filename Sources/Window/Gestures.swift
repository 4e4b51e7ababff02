import SceneModel

/// Turns pointer movements into parameter changes. Positions run from (0, 0) at the top left to (1, 1),
/// so that neither the window's size nor its pixel density enters.
extension Player {
    package func drag(by change: SIMD2<Double>) {
        for case .panZoom(let zoom, let offset) in graph.gestures {
            set(offset, vector(offset) - change / parameters[zoom]![0])
        }
    }

    package func rightDrag(by change: SIMD2<Double>) {
        for case .rightDrag(let name) in graph.gestures { set(name, vector(name) + change) }
    }

    /// The point of the scene under `position` stays there.
    package func zoom(by factor: Double, about position: SIMD2<Double>) {
        for case .panZoom(let zoom, let offset) in graph.gestures {
            let old = parameters[zoom]![0]
            let new = graph.graph.parameter(zoom)!.clamped([old * factor])[0]
            guard old != 0, new != 0 else { continue }
            parameters[zoom] = [new]
            set(offset, vector(offset) + position / old - position / new)
        }
    }

    /// Returns whether the scene asks to be played again from the start.
    package func click(at position: SIMD2<Double>) -> Bool {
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

    private func vector(_ name: String) -> SIMD2<Double> { SIMD2(parameters[name]!) }

    private func set(_ name: String, _ value: SIMD2<Double>) {
        guard value.x.isFinite, value.y.isFinite else { return }
        parameters[name] = graph.graph.parameter(name)!.clamped([value.x, value.y])
    }
}
