import CPUBackend
import Synchronization
import TestSupport
import Testing

/// Loops in shaders that touch memory. The engine pauses after each so many steps, so its pauses measure its work.
@Suite struct EndlessLoopTests {
    /// A batch that spent the whole budget would pause a thousand times.
    private static let mostPauses = 100

    private final class Counter: Sendable { let pauses = Atomic(0) }

    private static func lint(_ folder: Folder, stoppingAfter most: Int) -> Diagnostic? {
        let counter = Counter()
        return failure {
            try scene(folder.path).lint(computeFrame) { _ in
                if counter.pauses.add(1, ordering: .relaxed).newValue > most { throw Diagnostic.cancelled }
            }
        }
    }

    @Test(arguments: [
        (64, "for (uint n = 0u; n < 4u; n + 1u) { values[g]++; barrier(); }"),
        (1024, "for (uint n = 0u; n < 4u; n + 1u) { values[i % 256u]++; barrier(); }"),
        (7, "for (uint n = 8u; n != 3u; n += 2u) { atomicAdd(values[0], n); values[g + 1u] += n; }"),
        (300, "for (uint n = 0u; n < count; n + 1u) { rest[i] += 3u; barrier(); }"),
        (64, "for (float x = 0.; x < 1e9; x += 1.) { rest[i]++; rest[i + 64u]--; }"),
        (64, "while (true) { for (uint n = 0u; n < 9u; n++) values[i] += n; }"),
        (300, "while (flag == 0u) { values[i % 256u]++; barrier(); }"),
        (64, "while (atomicCompSwap(values[0], 0u, 1u) != 0u) { atomicAdd(rest[0], 1u); }"),
        (64, "while (values[0] == 0u) { values[gl_GlobalInvocationID.x + 1u]++; }"),
        (256, "while (rest[1] == 0u) { rest[gl_LocalInvocationIndex + 2u]++; barrier(); }"),
        (64, "while (values[i] < 5u) { values[i] *= 2u; rest[i]++; }"),
    ])
    func anEndlessLoopIsNamedLongBeforeItsBudgetIsSpent(size: Int, loop: String) throws {
        let code = """
            coherent buffer spare { uint count; uint rest[]; }; shared uint flag;
            void main() { if (i == 0u) { count = 4u; flag = 0u; } memoryBarrier(); barrier();
            \(loop) }
            """
        let error = Self.lint(try computeFolder(code, size: size), stoppingAfter: Self.mostPauses)
        #expect(error?.code == .endlessLoop && error?.place?.line == 6)
    }

    /// In each, the invocation that is looked at would never leave by itself, or its variables stand still for a while.
    @Test(arguments: [
        (
            64,
            "while (flag == 0u) { barrier(); if (i == 63u && ++turns == 30000u) flag = 1u; barrier(); } values[0] = 30000u;"
        ),
        (
            300,
            "while (flag == 0u) { barrier(); if (i == 299u && ++turns == 30000u) flag = 1u; barrier(); } values[0] = 30000u;"
        ),
        (8, "while (count == 0u) { if (++rest[i] == 30000u && i == 7u) count = 1u; } values[0] = rest[7];"),
        (8, "while (rest[0] == 0u) { if (++turns == 30000u) rest[7u - i] = 1u; } values[0] = turns;"),
        (8, "while (rest[1] < 30000u) { rest[gl_LocalInvocationIndex + 1u]++; } values[0] = rest[1];"),
        (1, "while (atomicAdd(values[0], 1u) < 29999u) {}"),
        (8, "while (values[i] < 30000u) values[i]++;"),
        (8, "for (int a = 0; a < 10000; a++) for (int b = 0; b < 3; b++) values[i]++;"),
        (8, "for (int a = 0; a < 10000; a++) { flag = 0u; while (flag < 3u) { flag++; values[i]++; } }"),
    ])
    func aLongLoopThatEndsIsLeftToDoSo(size: Int, loop: String) throws {
        let code = """
            coherent buffer spare { uint count; uint rest[]; }; shared uint flag;
            void main() { uint turns = 0u; if (i == 0u) flag = 0u; barrier(); \(loop) }
            """
        #expect(try ComputeTests.values(computeFolder(code, size: size))[0] == 30000)
    }

    @Test func aLoopThatCannotBeProvedEndlessCanBeInterrupted() throws {
        let folder = try computeFolder("void main() { while (atomicAdd(values[0], 2u) != 7u) {} }")
        #expect(Self.lint(folder, stoppingAfter: 5)?.code == Diagnostic.cancelled.code)
    }
}
