//! A network's weights with their description, and the safetensors file that holds them.

use std::collections::HashMap;
use std::path::Path;

use cairn_core::{Error, Game, Result, require};
use cairn_io::files;
use half::f16;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use crate::architecture::{Architecture, Matrix, Weights};
use crate::config::NetConfig;
use crate::growth::Embedding;
use crate::locate::model_file;

/// Version 1 lacks `pairs`, `move_margins` and `half`, which are then read as off.
const FORMAT_VERSION: u64 = 2;
/// The one metadata key. safetensors writes several in random order, and equal models should be
/// equal files.
const KEY: &str = "cairn";

/// A network's weights, for one game. It is serialised in the form of its file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Vec<u8>", try_from = "Vec<u8>")]
#[non_exhaustive]
pub struct Model {
    #[doc(hidden)]
    pub game: String,
    #[doc(hidden)]
    pub iteration: u64,
    /// The samples that self-play has made for it, and for the models that it began from.
    #[doc(hidden)]
    pub samples: u64,
    #[doc(hidden)]
    pub exact_labels: bool,
    #[doc(hidden)]
    pub architecture: Architecture,
    #[doc(hidden)]
    pub weights: Vec<Matrix>,
    /// If it was read from an older format: its checksum in today's, and the one that its file has.
    migrated: Option<[String; 2]>,
}

impl From<Model> for Vec<u8> {
    fn from(model: Model) -> Self {
        model.to_bytes()
    }
}

impl TryFrom<Vec<u8>> for Model {
    type Error = Error;

    fn try_from(bytes: Vec<u8>) -> Result<Self> {
        Self::from_bytes(&bytes)
    }
}

#[derive(Serialize, Deserialize)]
struct Description {
    format_version: u64,
    game: String,
    iteration: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    samples: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    exact_labels: bool,
    architecture: Architecture,
    /// CRC-32 of the description, with zeros here, and then of each matrix in order.
    checksum: String,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

fn dtype(architecture: &Architecture) -> Dtype {
    if architecture.net.half { Dtype::F16 } else { Dtype::F32 }
}

const BLANK_CHECKSUM: &str = "crc32:00000000";

fn checksum<'a>(blank_description: &str, tensors: impl Iterator<Item = &'a [u8]>) -> String {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(blank_description.as_bytes());
    for bytes in tensors {
        hasher.update(bytes);
    }
    format!("crc32:{:08x}", hasher.finalize())
}

impl Model {
    /// Reads a model file, or a run folder's newest model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = model_file(path.as_ref())?;
        Self::from_bytes(&files::read_bytes(&path)?).map_err(|error| error.within(path.display()))
    }

    /// Writes a model file, in safetensors format.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write_durably(path.as_ref(), &self.to_bytes())
    }

    /// The id of the game that it was trained on.
    pub fn game(&self) -> &str {
        &self.game
    }

    /// The iteration of its run after which it was saved.
    pub fn iteration(&self) -> u64 {
        self.iteration
    }

    /// Whether it was fitted to solved positions, or began from a model that was. Such a model has
    /// not learned by self-play alone.
    pub fn saw_exact_labels(&self) -> bool {
        self.exact_labels
    }
}

#[doc(hidden)]
impl Model {
    /// What follows the name of a model or a run that saw exact labels.
    pub const MARK: &str = " (exact labels)";

    pub fn untrained<G: Game>(game: &G, net: &NetConfig, seed: u64) -> Result<Self> {
        let architecture = Architecture::new(game, net)?;
        let weights = architecture.initial_weights(seed);
        let mut model = Self {
            game: game.id(),
            iteration: 0,
            samples: 0,
            exact_labels: false,
            architecture,
            weights: Vec::new(),
            migrated: None,
        };
        model.set_weights(weights);
        Ok(model)
    }

    /// Rounds them as its file will, so that a model plays the same before and after it is saved.
    pub fn set_weights(&mut self, mut weights: Vec<Matrix>) {
        if self.architecture.net.half {
            for value in weights.iter_mut().flat_map(|matrix| &mut matrix.values) {
                *value = f16::from_f32(*value).to_f32();
            }
        }
        self.weights = weights;
    }

    pub fn named_weights(&self) -> Weights<&Matrix> {
        self.architecture.name(&self.weights)
    }

    pub fn is_finite(&self) -> bool {
        self.weights.iter().all(Matrix::is_finite)
    }

    /// Takes over what `parent` has learned. It may be smaller, and a `heaps` model may know
    /// fewer sizes.
    pub fn inherit<G: Game>(&mut self, parent: &Self, game: &G) -> Result<()> {
        let [own, theirs] = [&self.architecture, &parent.architecture];
        if !own.definition().transfers(theirs, &game.layout()) {
            parent.check_fits(game)?;
        }
        let weights = Embedding::new(theirs, own)?.apply(&parent.weights, &self.weights);
        self.set_weights(weights);
        self.samples = parent.samples;
        self.exact_labels |= parent.exact_labels;
        Ok(())
    }

    /// Whether it can read every position of `game`, which may have other options or fewer stones.
    pub fn can_advise<G: Game>(&self, game: &G) -> bool {
        self.architecture.definition().can_advise(self, &game.id(), &game.layout())
    }

    /// Checks that the model can play `game`.
    pub fn check_fits<G: Game>(&self, game: &G) -> Result<()> {
        let (layout, wanted, trained) = (game.layout(), game.id(), &self.game);
        let architecture = &self.architecture;
        if architecture.definition().transfers(architecture, &layout) {
            return architecture.definition().check_transfer(self, &wanted, &layout);
        }
        require!(*trained == wanted, "the model was trained on {trained}, not on {wanted}");
        require!(
            *architecture == Architecture::new(game, &architecture.net)?,
            "the model was trained on another encoding of {wanted}"
        );
        Ok(())
    }

    /// As its file has it. Stored tournaments know a model by this.
    pub fn checksum(&self) -> String {
        let (blank, data) = self.parts();
        let current = checksum(&blank, data.iter().map(Vec::as_slice));
        match &self.migrated {
            Some([unchanged, recorded]) if *unchanged == current => recorded.clone(),
            _ => current,
        }
    }

    /// The description with no checksum, and each matrix's bytes.
    fn parts(&self) -> (String, Vec<Vec<u8>>) {
        let little_endian = |matrix: &Matrix| -> Vec<u8> {
            let values = matrix.values.iter();
            if self.architecture.net.half {
                values.flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect()
            } else {
                values.flat_map(|value| value.to_le_bytes()).collect()
            }
        };
        let data: Vec<Vec<u8>> = self.weights.iter().map(little_endian).collect();
        let description = Description {
            format_version: FORMAT_VERSION,
            game: self.game.clone(),
            iteration: self.iteration,
            samples: self.samples,
            exact_labels: self.exact_labels,
            architecture: self.architecture.clone(),
            checksum: BLANK_CHECKSUM.to_owned(),
        };
        (serde_json::to_string(&description).expect("plain data always serialises"), data)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (blank, data) = self.parts();
        let text = blank.replace(BLANK_CHECKSUM, &checksum(&blank, data.iter().map(Vec::as_slice)));
        let (dtype, mut tensors) = (dtype(&self.architecture), Vec::new());
        for (parameter, bytes) in self.architecture.parameters().into_iter().zip(&data) {
            let view = TensorView::new(dtype, parameter.shape.to_vec(), bytes);
            tensors.push((parameter.name, view.expect("the weights fit the architecture")));
        }
        safetensors::serialize(tensors, Some(HashMap::from([(KEY.to_owned(), text)])))
            .expect("the header is far below safetensors' limit")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (model, is_whole) = Self::parse(bytes)?;
        require!(is_whole, "the model is damaged: its checksum does not match");
        Ok(model)
    }

    /// The model, and whether its checksum matches.
    pub fn parse(bytes: &[u8]) -> Result<(Self, bool)> {
        let malformed = |cause: &dyn std::fmt::Display| -> Error {
            Error::input(format!("not a whole safetensors model ({cause})"))
        };
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(|cause| malformed(&cause))?;
        let Some(text) = header.metadata().as_ref().and_then(|metadata| metadata.get(KEY)) else {
            return Err(Error::input("a safetensors file, but not a Cairn model"));
        };
        let fields: serde_json::Value =
            serde_json::from_str(text).map_err(|cause| malformed(&cause))?;
        require!(
            (1..=FORMAT_VERSION).any(|version| fields["format_version"] == version),
            "the model has format version {}, and this Cairn reads versions up to \
             {FORMAT_VERSION}",
            fields["format_version"]
        );
        let description: Description =
            serde_json::from_str(text).map_err(|cause| malformed(&cause))?;
        let Description {
            game,
            iteration,
            samples,
            exact_labels,
            architecture,
            checksum: recorded,
            ..
        } = description;
        architecture.validate()?;

        let file = SafeTensors::deserialize(bytes).map_err(|cause| malformed(&cause))?;
        let mut views = Vec::new();
        for parameter in architecture.parameters() {
            let view = file.tensor(&parameter.name).map_err(|cause| malformed(&cause))?;
            let fits = view.dtype() == dtype(&architecture) && view.shape() == parameter.shape;
            require!(fits, "the model's {} does not fit its architecture", parameter.name);
            views.push((parameter.shape, view));
        }
        require!(views.len() == file.len(), "the model has more tensors than its architecture");
        require!(
            recorded.len() == BLANK_CHECKSUM.len(),
            "the model is damaged: it has no checksum"
        );
        let blank = text.replace(&recorded, BLANK_CHECKSUM);
        let is_whole = checksum(&blank, views.iter().map(|(_, view)| view.data())) == recorded;
        let matrix = |(shape, view): (_, TensorView<'_>)| -> Matrix {
            let data = view.data();
            let values = if architecture.net.half {
                data.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32()).collect()
            } else {
                data.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
            };
            Matrix { shape, values }
        };
        let weights = views.into_iter().map(matrix).collect();
        let mut model =
            Self { game, iteration, samples, exact_labels, architecture, weights, migrated: None };
        if fields["format_version"] != FORMAT_VERSION {
            model.migrated = Some([model.checksum(), recorded]);
        }
        require!(model.is_finite(), "the model is damaged: it has weights that are not finite");
        Ok((model, is_whole))
    }
}
