//! Decodes an image in bounded memory. JPEG and PNG are reduced while they are read.

use std::io::Cursor;

use image::{
    DynamicImage, ImageBuffer, ImageDecoder, ImageFormat, ImageReader, metadata::Orientation,
};
use jpeg_decoder::PixelFormat;

use super::{ImageError, MAX_SIDE};

/// The largest cameras in phones have 200 million.
const MAX_PIXELS: u64 = 210_000_000;
/// The most bytes of pixels that are held at once.
const MAX_DECODED_BYTES: u64 = 64 << 20;

/// What an image says about itself before its pixels.
pub(super) struct Header {
    pub(super) format: ImageFormat,
    pub(super) longest_side: u32,
    pub(super) orientation: Orientation,
}

pub(super) fn header(content: &[u8]) -> Result<Header, ImageError> {
    let format = image::guess_format(content)?;
    let mut decoder = decoder(content, format)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(ImageError::TooManyPixels);
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    Ok(Header { format, longest_side: width.max(height), orientation })
}

/// The pixels of the image, or of its first frame. A large image may come back smaller, but with a
/// longest side of at least [`MAX_SIDE`].
pub(super) fn pixels(content: &[u8], header: &Header) -> Result<DynamicImage, ImageError> {
    let factor = header.longest_side / MAX_SIDE;
    let reduced = match header.format {
        ImageFormat::Jpeg if factor > 1 => reduced_jpeg(content),
        ImageFormat::Png if factor > 1 => reduced_png(content, factor),
        _ => None,
    };
    if let Some(image) = reduced {
        return Ok(image);
    }
    let decoder = decoder(content, header.format)?;
    if decoder.total_bytes() > MAX_DECODED_BYTES {
        return Err(ImageError::TooManyPixels);
    }
    Ok(DynamicImage::from_decoder(decoder)?)
}

fn decoder(content: &[u8], format: ImageFormat) -> image::ImageResult<impl ImageDecoder> {
    ImageReader::with_format(Cursor::new(content), format).into_decoder()
}

/// Decodes at a half, a quarter or an eighth of the size. Returns `None` for CMYK.
fn reduced_jpeg(content: &[u8]) -> Option<DynamicImage> {
    let mut decoder = jpeg_decoder::Decoder::new(content);
    let (width, height) = decoder.scale(MAX_SIDE as u16, MAX_SIDE as u16).ok()?;
    let channels = match decoder.info()?.pixel_format {
        PixelFormat::L8 => 1,
        PixelFormat::RGB24 => 3,
        _ => return None,
    };
    from_samples(width.into(), height.into(), channels, decoder.decode().ok()?)
}

/// Averages squares of `factor` by `factor` pixels, row by row. Returns `None` if the rows are
/// interlaced.
fn reduced_png(content: &[u8], factor: u32) -> Option<DynamicImage> {
    let mut decoder = png::Decoder::new(Cursor::new(content));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info().ok().filter(|reader| !reader.info().interlaced)?;
    let (width, height) = reader.info().size();
    let (width, height) = (width.div_ceil(factor), height.div_ceil(factor));
    let (channels, factor) = (reader.output_color_type().0.samples(), factor as usize);
    let mut samples = Vec::with_capacity(width as usize * height as usize * channels);
    for _ in 0..height {
        let mut squares = vec![([0_u64; 4], 0_u64); width as usize];
        for _ in 0..factor {
            let Some(row) = reader.next_row().ok()? else { break };
            for (column, pixel) in row.data().chunks_exact(channels).enumerate() {
                let (sums, count) = squares.get_mut(column / factor)?;
                sums.iter_mut().zip(pixel).for_each(|(sum, sample)| *sum += u64::from(*sample));
                *count += 1;
            }
        }
        for (sums, count) in squares {
            samples.extend(sums[..channels].iter().map(|sum| (sum / count.max(1)) as u8));
        }
    }
    from_samples(width, height, channels, samples)
}

fn from_samples(
    width: u32,
    height: u32,
    channels: usize,
    samples: Vec<u8>,
) -> Option<DynamicImage> {
    match channels {
        1 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLuma8),
        2 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageLumaA8),
        3 => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgb8),
        _ => ImageBuffer::from_raw(width, height, samples).map(DynamicImage::ImageRgba8),
    }
}

impl From<image::ImageError> for ImageError {
    fn from(error: image::ImageError) -> Self {
        match error {
            image::ImageError::Limits(_) => Self::TooManyPixels,
            _ => Self::Undecodable,
        }
    }
}
