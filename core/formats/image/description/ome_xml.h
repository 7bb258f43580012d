#ifndef SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_OME_XML_H_
#define SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_OME_XML_H_

#include <string_view>

#include "core/formats/image/description/stack_metadata.h"

namespace swellgrid {

// What the OME-XML of a TIFF file says of its `pages` pages, which have `samples` samples to a pixel. Of XML
// that is broken or cut short, each tag that is whole counts.
StackMetadata ReadOmeXml(std::string_view text, int pages, int samples);

}  // namespace swellgrid

#endif  // SWELLGRID_CORE_FORMATS_IMAGE_DESCRIPTION_OME_XML_H_
