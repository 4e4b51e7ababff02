#include "CText.h"

#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

const char *ctext_detect(const void *bytes, int32_t count) {
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = ucsdet_open(&status);
    ucsdet_setText(detector, bytes, count, &status);
    int32_t found = 0;
    const UCharsetMatch **matches = ucsdet_detectAll(detector, &found, &status);
    const char *encoding = "ISO-8859-1";
    // Its guesses among older encodings go by the words of human languages, which says little about code.
    for (int32_t i = found - 1; i >= 0; i--) {
        const char *name = ucsdet_getName(matches[i], &status);
        if (strncmp(name, "UTF", 3) == 0 && ucsdet_getConfidence(matches[i], &status) >= 50) encoding = name;
    }
    ucsdet_close(detector);
    return encoding;
}

int32_t ctext_convert(const char *to, const char *from, void *result, int32_t capacity, const void *bytes, int32_t count) {
    UErrorCode status = U_ZERO_ERROR;
    int32_t length = ucnv_convert(to, from, result, capacity, bytes, count, &status);
    return U_FAILURE(status) ? -1 : length;
}
