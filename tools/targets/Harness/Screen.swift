// What tests and benchmarks use to run the product from outside, as a user does.
import CX11
import Foundation
import Pixels

/// Reads pixels back from the X display, so that what is checked is what a user would see.
package final class Screen {
    private let display: OpaquePointer

    package init() throws {
        guard let display = XOpenDisplay(nil) else {
            throw HarnessFailure("there is no X display; use tools/test or xvfb-run")
        }
        self.display = display
    }

    deinit { XCloseDisplay(display) }

    /// With no window manager, a new window lies at the screen's top left.
    package func picture(x: Int = 0, y: Int = 0, size: PixelSize) -> Picture {
        let root = XDefaultRootWindow(display)
        let image = XGetImage(
            display, root, Int32(x), Int32(y), UInt32(size.width), UInt32(size.height), .max, ZPixmap)!
        defer { _ = image.pointee.f.destroy_image(image) }
        let bytes = (0..<size.count).flatMap { index -> [UInt8] in
            let (x, y) = size.positionFromTop(of: index)
            let pixel = image.pointee.f.get_pixel(image, Int32(x), Int32(y))
            return [UInt8(pixel >> 16 & 255), UInt8(pixel >> 8 & 255), UInt8(pixel & 255), 255]
        }
        return Picture(size: size, bytes: bytes)
    }

    /// Sets the resource from which new windows take their scale.
    package func setDotsPerInch(_ dots: Int) {
        let text = Array("Xft.dpi: \(dots)\n".utf8)
        let (property, type) = (XInternAtom(display, "RESOURCE_MANAGER", 0), XInternAtom(display, "STRING", 0))
        XChangeProperty(
            display, XDefaultRootWindow(display), property, type, 8, PropModeReplace, text, Int32(text.count))
        XSync(display, 0)
    }

    package func movePointer(x: Int, y: Int) {
        XWarpPointer(display, 0, XDefaultRootWindow(display), 0, 0, 0, 0, Int32(x), Int32(y))
        XFlush(display)
    }

    package func rgb(x: Int, y: Int) -> [UInt8] { Array(picture(x: x, y: y, size: PixelSize(1, 1)).bytes.prefix(3)) }
}

package struct HarnessFailure: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) { self.description = description }
}

/// Polls until `condition` holds. Returns false if it has not after `seconds`.
package func eventually(within seconds: Double = 30, every interval: Double = 0.01, _ condition: () throws -> Bool)
    rethrows -> Bool
{
    let deadline = Date(timeIntervalSinceNow: seconds)
    while try !condition() {
        if Date() > deadline { return false }
        Thread.sleep(forTimeInterval: interval)
    }
    return true
}
