// Streams of PulseAudio or PipeWire, in 16-bit stereo. One thread at a time may use each.
import CDevices
import Diagnostics
import Media

enum Pulse {
    /// 10 ms.
    static let block = 441

    fileprivate static var format: pa_sample_spec {
        pa_sample_spec(format: PA_SAMPLE_S16LE, rate: UInt32(Sound.rate), channels: 2)
    }

    fileprivate static var buffering: pa_buffer_attr {
        pa_buffer_attr(
            maxlength: .max, tlength: UInt32(40 * block), prebuf: .max, minreq: .max, fragsize: UInt32(4 * block))
    }

    fileprivate static func failure(_ error: Int32) -> Diagnostic {
        Diagnostic(.noDevice, String(cString: pa_strerror(error)).lowercased())
    }
}

final class PlaybackStream {
    private let handle: OpaquePointer

    init() throws {
        var (format, buffering) = (Pulse.format, Pulse.buffering)
        var error: Int32 = 0
        guard
            let handle = pa_simple_new(
                nil, "Twinshade", PA_STREAM_PLAYBACK, nil, "scene", &format, nil, &buffering, &error)
        else { throw Pulse.failure(error) }
        self.handle = handle
    }

    deinit { pa_simple_free(handle) }

    var latency: Double { Double(pa_simple_get_latency(handle, nil)) / 1e6 }

    func write(_ samples: [Int16]) throws {
        var error: Int32 = 0
        guard pa_simple_write(handle, samples, 2 * samples.count, &error) == 0 else { throw Pulse.failure(error) }
    }
}

/// `pa_simple_read` holds the server's memory between calls, and deadlocks if the server ends meanwhile.
/// This gives each fragment back at once.
final class RecordingStream {
    private let loop: OpaquePointer
    private let context: OpaquePointer
    private var stream: OpaquePointer?

    /// `device` is the name of a source, or nil for the default.
    init(device: String?) throws {
        loop = pa_mainloop_new()
        context = pa_context_new(pa_mainloop_get_api(loop), "Twinshade")
        try check(pa_context_connect(context, nil, PA_CONTEXT_NOFLAGS, nil) == 0)
        try wait { pa_context_get_state(context) == PA_CONTEXT_READY }
        var (format, buffering) = (Pulse.format, Pulse.buffering)
        stream = pa_stream_new(context, "scene", &format, nil)
        try check(stream != nil && pa_stream_connect_record(stream, device, &buffering, PA_STREAM_ADJUST_LATENCY) == 0)
        try wait { pa_stream_get_state(stream) == PA_STREAM_READY }
    }

    deinit {
        pa_context_disconnect(context)
        if let stream { pa_stream_unref(stream) }
        pa_context_unref(context)
        pa_mainloop_free(loop)
    }

    /// The next fragment. A gap in the stream is silence.
    func read() throws -> [Int16] {
        try wait { pa_stream_readable_size(stream) > 0 }
        var data: UnsafeRawPointer?
        var size = 0
        try check(pa_stream_peek(stream, &data, &size) == 0)
        defer { pa_stream_drop(stream) }
        guard let data else { return Array(repeating: 0, count: size / 2) }
        return Array(UnsafeRawBufferPointer(start: data, count: size).bindMemory(to: Int16.self))
    }

    private func wait(until isDone: () -> Bool) throws {
        while true {
            try check(PA_CONTEXT_IS_GOOD(pa_context_get_state(context)) != 0)
            if let stream { try check(PA_STREAM_IS_GOOD(pa_stream_get_state(stream)) != 0) }
            if isDone() { return }
            try check(pa_mainloop_iterate(loop, 1, nil) >= 0)
        }
    }

    private func check(_ hasWorked: Bool) throws { if !hasWorked { throw Pulse.failure(pa_context_errno(context)) } }
}
