/// What is known of the driver that is to be explained, where it takes more of what GLSL ES allows than desktop drivers do.
package struct DriverHabits: Hashable, Sendable {
    /// Relative, of its sines and cosines.
    package var trigonometryError: Float = 0
    /// To how many bits it snaps a vertex within a pixel.
    package var subpixelBits = 8
    /// Whether its pattern of samples is upside down.
    package var mirrorsSamples = false
    /// Whether it keeps that pattern for an image that asks for the other.
    package var hasOneSamplePattern = false
    /// Whether it takes a sample's depth on the far side of the pixel's centre.
    package var reflectsSampleDepths = false
    /// Whether it gives a whole quad the derivatives of its first pixel, whatever the shader asks for.
    package var hasOnlyCoarseDerivatives = false
    /// Whether it may turn k·(a − b) into k·a − k·b, so that a difference which cancels errs as its terms do.
    package var distributesProducts = false

    package init() {}
}
