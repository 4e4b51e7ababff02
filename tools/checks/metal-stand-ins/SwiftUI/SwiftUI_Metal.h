// A stand-in for the header that layer effects include.
#pragma once
#include <metal_stdlib>

namespace SwiftUI {

struct Layer {
    Layer(metal::texture2d<half> pixels, metal::float2 points) : pixels(pixels), points(points) {}

    /// Filtered and premultiplied, at a position in points from the top left.
    metal::half4 sample(metal::float2 position) const { return pixels.sample(metal::filter::linear, position / points); }

  private:
    metal::texture2d<half> pixels;
    metal::float2 points;
};

}  // namespace SwiftUI
