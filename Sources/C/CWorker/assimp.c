// Reading a model, in a child of the worker.
//
// The answer is made of counts and blobs:
//
//   assimp's warnings
//   the number of materials; for each, its number of properties; for each, its key, texture type, data type and data
//   the number of meshes; for each, its name, material, positions, normals, colours and texture coordinates,
//   and then the indices of its points, lines and triangles
#define _GNU_SOURCE
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stdio.h>
#include <stdlib.h>

#include "blobs.h"
#include "jobs.h"

static int host;

typedef struct {
    struct aiFile file;
    FILE *stream;
    size_t size;
} open_file;

static size_t read_file(struct aiFile *f, char *to, size_t size, size_t count) {
    return fread(to, size, count, ((open_file *)f)->stream);
}
static size_t tell_file(struct aiFile *f) { return (size_t)ftell(((open_file *)f)->stream); }
static size_t size_file(struct aiFile *f) { return ((open_file *)f)->size; }
static enum aiReturn seek_file(struct aiFile *f, size_t offset, enum aiOrigin origin) {
    int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseek(((open_file *)f)->stream, (long)offset, whence) == 0 ? aiReturn_SUCCESS : aiReturn_FAILURE;
}

static struct aiFile *open_fetched(struct aiFileIO *io, const char *path, const char *mode) {
    const fetched *source = cworker_fetch(host, path);
    if (!source->bytes) return NULL;
    open_file *f = malloc(sizeof *f);
    if (!f) _exit(1);
    struct aiFile calls = {.ReadProc = read_file, .TellProc = tell_file, .FileSizeProc = size_file, .SeekProc = seek_file};
    *f = (open_file){calls, fmemopen(source->bytes, source->count, "rb"), source->count};
    return f->stream ? &f->file : NULL;
}

static void close_fetched(struct aiFileIO *io, struct aiFile *f) {
    fclose(((open_file *)f)->stream);
    free(f);
}

static char warnings[4096];

static void note(const char *message, char *user) {
    if (strncmp(message, "Warn", 4) == 0 || strncmp(message, "Error", 5) == 0)
        strncat(warnings, message, sizeof warnings - strlen(warnings) - 1);
}

static void put_material(FILE *out, const struct aiMaterial *material) {
    put_count(out, material->mNumProperties);
    for (unsigned i = 0; i < material->mNumProperties; i++) {
        const struct aiMaterialProperty *property = material->mProperties[i];
        put_blob(out, property->mKey.data, property->mKey.length);
        put_count(out, property->mSemantic);
        put_count(out, property->mType);
        put_blob(out, property->mData, property->mDataLength);
    }
}

static void put_mesh(FILE *out, const struct aiMesh *mesh) {
    put_blob(out, mesh->mName.data, mesh->mName.length);
    put_count(out, mesh->mMaterialIndex);
    const struct aiVector3D *vectors[] = {mesh->mVertices, mesh->mNormals};
    for (int i = 0; i < 2; i++) put_blob(out, vectors[i], sizeof(struct aiVector3D) * mesh->mNumVertices);
    put_blob(out, mesh->mColors[0], sizeof(struct aiColor4D) * mesh->mNumVertices);
    put_blob(out, mesh->mTextureCoords[0], sizeof(struct aiVector3D) * mesh->mNumVertices);
    unsigned *indices = malloc(3 * sizeof *indices * mesh->mNumFaces + 1);
    if (!indices) _exit(1);
    for (unsigned corners = 1; corners <= 3; corners++) {
        size_t count = 0;
        for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++)
            for (unsigned i = 0; i < corners && face->mNumIndices == corners; i++) indices[count++] = face->mIndices[i];
        put_blob(out, indices, sizeof *indices * count);
    }
    free(indices);
}

_Noreturn void cworker_run_assimp(int socket, const char *path) {
    host = socket;
    aiAttachLogStream(&(struct aiLogStream){note, NULL});
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    // Each mesh keeps its name.
    aiSetImportPropertyInteger(settings, AI_CONFIG_PP_PTV_KEEP_HIERARCHY, 1);
    const struct aiScene *scene = aiImportFileExWithProperties(
        path, aiProcess_Triangulate | aiProcess_PreTransformVertices, &(struct aiFileIO){open_fetched, close_fetched, NULL}, settings);
    if (!scene) reject(socket, aiGetErrorString());
    char *bytes;
    size_t count;
    FILE *out = open_memstream(&bytes, &count);
    if (!out) _exit(1);
    put_blob(out, warnings, strlen(warnings));
    put_count(out, scene->mNumMaterials);
    for (unsigned i = 0; i < scene->mNumMaterials; i++) put_material(out, scene->mMaterials[i]);
    put_count(out, scene->mNumMeshes);
    for (unsigned i = 0; i < scene->mNumMeshes; i++) put_mesh(out, scene->mMeshes[i]);
    if (fclose(out) != 0) _exit(1);
    answer(socket, CWORKER_DONE, bytes, count);
}
