// Decoding a mesh that Draco has compressed, in a child of the worker.
//
// The answer is made of counts and blobs:
//
//   the indices of its triangles
//   the number of attributes; for each, its id, its number of components, and those of every vertex as floats
//
// Whole numbers are not normalised, since a glTF accessor says whether they should be.
#include "draco.h"

#include <draco/compression/decode.h>

#include <vector>

#include "blobs.h"

bool cworker_decode_draco(const char *bytes, size_t count, FILE *out) {
    draco::DecoderBuffer buffer;
    buffer.Init(bytes, count);
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) {
        fputs(decoded.status().error_msg(), out);
        return false;
    }
    draco::Mesh &mesh = *decoded.value();
    std::vector<uint32_t> indices;
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face)
        for (draco::PointIndex corner : mesh.face(face)) indices.push_back(corner.value());
    put_blob(out, indices.data(), sizeof(uint32_t) * indices.size());
    put_count(out, mesh.num_attributes());
    for (int i = 0; i < mesh.num_attributes(); i++) {
        draco::PointAttribute &attribute = *mesh.attribute(i);
        attribute.set_normalized(false);
        size_t width = attribute.num_components();
        std::vector<float> numbers(width * mesh.num_points());
        for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
            if (attribute.ConvertValue(attribute.mapped_index(point), numbers.data() + width * point.value())) continue;
            rewind(out);
            fputs("an attribute cannot be read", out);
            return false;
        }
        put_count(out, attribute.unique_id());
        put_count(out, width);
        put_blob(out, numbers.data(), sizeof(float) * numbers.size());
    }
    return true;
}
